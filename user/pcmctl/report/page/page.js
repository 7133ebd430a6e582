// SPDX-License-Identifier: GPL-2.0-only
// Builds the report's page from the JSON that html.c embeds, and handles zooming and hovering.
// A recording may come from anywhere, so its strings only ever become text nodes, never markup.
/* global Plot, STATUSES, formatValue, formatSpan, formatTime, pointAt, pointsIn */
'use strict';

const COLOURS = 6;
const LEAST_DRAG_PIXELS = 4;
const LEAST_VIEW_SECONDS = 1e-6;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('recording').textContent);
const points = {
  start: decode(data.start, Float64Array), end: decode(data.end, Float64Array),
  samples: decode(data.samples, Uint32Array), lost: decode(data.lost, Uint32Array),
};
const whole = {from: points.start[0], to: points.end[points.end.length - 1]};
const plots = [];
let view = whole;

function decode(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function table(lines) {
  return element('table', '', ...lines.map((cells, line) =>
    element('tr', '', ...cells.map((cell) => element(line ? 'td' : 'th', '', cell)))));
}

function swatch(colour) {
  const node = element('span', 'swatch');
  node.style.background = `var(--${colour})`;
  return node;
}

function describeView() {
  const [first, last] = pointsIn(points, view);
  const most = points.samples.subarray(first, last + 1).reduce((one, other) => Math.max(one, other));
  const span = view.to - view.from;
  const detail = most === 1 ? 'every sample is here' :
    `coarser than the samples: up to ${most} a point, peaks kept`;
  byId('view').textContent =
    `${formatTime(view.from, span / 1000)} to ${formatTime(view.to, span / 1000)}` +
    ` (${formatSpan(span)}); ${detail}`;
  byId('view').title = most === 1 ? '' : 'pcmctl report --from and --to give a part in full detail';
  byId('reset').disabled = byId('out').disabled = view === whole;
}

// Shows this range of time, in seconds, on every plot.
function show(from, to) {
  const span = Math.max(to - from, LEAST_VIEW_SECONDS);
  const start = Math.max(whole.from, Math.min(from, whole.to - span));
  view = span >= whole.to - whole.from ? whole : {from: start, to: start + span};
  describeView();
  for (const plot of plots) plot.draw(view);
}

function describePoint(series, point) {
  const format = (values) => series.mark + formatValue(values[point], series.unit);
  const words = STATUSES.filter(([, bit]) => series.statuses[point] & bit).map(([name]) => name);
  if (Number.isNaN(series.mean[point])) return words.join(', ') || 'not recorded';
  if (points.samples[point] === 1) return [format(series.mean), ...words].join(', ');
  return [`peak ${format(series.most)}`, `mean ${format(series.mean)}`,
    `least ${format(series.least)}`, ...words.map((word) => `some ${word}`)].join(', ');
}

// Returns the highest point within two pixels of the pointer, so that a spike is easy to hover on.
function pointNear(plot, clientX) {
  const shown = plot.series.filter((series) => !series.hidden);
  const height = (point) => Math.max(0, ...shown.map((series) => series.most[point] || 0));
  const last = pointAt(points, plot.timeAt(clientX + 2));
  let best = pointAt(points, plot.timeAt(clientX));
  for (let point = pointAt(points, plot.timeAt(clientX - 2)); point <= last; point++) {
    if (height(point) > height(best)) best = point;
  }
  return best;
}

function showTip(plot, event) {
  const tip = byId('tip');
  const point = pointNear(plot, event.clientX);
  const [span, samples, lost] =
    [points.end[point] - points.start[point], points.samples[point], points.lost[point]];
  tip.replaceChildren(
    element('p', 'faint', `${formatTime(points.start[point], span / samples / 10)}, ` +
      `${samples} sample${samples === 1 ? '' : 's'} over ${formatSpan(span)}`),
    ...plot.series.filter((series) => !series.hidden).map((series) =>
      element('p', '', swatch(series.colour), `${series.name}: ${describePoint(series, point)}`)),
    lost ? element('p', '', swatch('limit'), `${lost} lost: only the mean over them is known`) : '');
  tip.hidden = false;
  const fits = event.clientX + 16 + tip.offsetWidth < document.documentElement.clientWidth;
  tip.style.left = `${Math.max(0, fits ? event.clientX + 16 : event.clientX - 16 - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
}

function followPointer(plot) {
  const {canvas} = plot;
  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    drag = {x: event.clientX, time: plot.timeAt(event.clientX), pans: event.shiftKey};
    canvas.setPointerCapture(event.pointerId);
    byId('tip').hidden = true;
  };
  canvas.onpointermove = (event) => {
    const time = plot.timeAt(event.clientX);
    if (!drag) showTip(plot, event);
    else if (drag.pans) show(view.from + drag.time - time, view.to + drag.time - time);
    else plot.draw(view, [drag.time, time]);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    const zooms = drag && !drag.pans && event.type === 'pointerup' &&
      Math.abs(event.clientX - drag.x) >= LEAST_DRAG_PIXELS;
    const times = zooms && [drag.time, plot.timeAt(event.clientX)];
    drag = null;
    if (zooms) show(Math.max(view.from, Math.min(...times)), Math.min(view.to, Math.max(...times)));
    else plot.draw(view);
  };
  canvas.onpointerleave = () => { byId('tip').hidden = true; };
  canvas.ondblclick = () => show(whole.from, whole.to);
}

function buildKeys(plot) {
  const keys = plot.series.map((series) => {
    const key = element('button', '', swatch(series.colour), series.name);
    key.title = 'Hide or show';
    key.onclick = () => {
      series.hidden = !series.hidden;
      key.setAttribute('aria-pressed', !series.hidden);
      plot.draw(view);
    };
    return key;
  });
  const marks = STATUSES
    .filter(([, bit]) => plot.series.some((series) => series.statuses.some((bits) => bits & bit)))
    .map(([name]) => [name, name]);
  if (points.lost.some(Boolean)) marks.push(['limit', 'lost samples']);
  return element('div', 'keys', ...keys,
    ...marks.map(([colour, words]) => element('span', 'faint', swatch(colour), words)));
}

function buildPlot(series, isMinor) {
  series.forEach((one, index) => Object.assign(one, {
    colour: `series-${index % COLOURS}`, statuses: decode(one.statuses, Uint8Array),
    least: decode(one.least, Float32Array), mean: decode(one.mean, Float32Array),
    most: decode(one.most, Float32Array),
  }));
  const plot = new Plot(element('canvas', isMinor ? 'minor' : ''), points, series, data.firings);
  plot.canvas.setAttribute('role', 'img');
  plot.canvas.setAttribute('aria-label', `${series.map((one) => one.name).join(', ')} over time`);
  plots.push(plot);
  followPointer(plot);
  return element('div', '', buildKeys(plot), plot.canvas);
}

// Builds a row's plots: one for each unit, or more if a unit has more series than there are colours.
function buildPlots(row) {
  const groups = [];
  for (const series of row.series.filter((one) => one.most)) {
    const group = groups.find((others) => others[0].unit === series.unit && others.length < COLOURS);
    if (group) group.push(series);
    else groups.push([series]);
  }
  const built = groups.map((group, index) => buildPlot(group, index > 0));
  if (row.series.some((series) => !series.most)) {
    built.push(element('p', 'faint', 'The page has no room to plot all of these metrics.'));
  }
  return built;
}

function buildBursts({bursts}) {
  const list = table(bursts.table);
  bursts.spans.forEach(([from, to], index) => {
    const line = list.children[index + 1];
    const margin = Math.max(to - from, 10 * (whole.to - whole.from) / points.total);
    line.tabIndex = 0;
    line.title = 'Zoom to this burst';
    line.onclick = () => show(from - margin, to + margin);
    line.onkeydown = (event) => event.key === 'Enter' && line.click();
  });
  return element('div', 'scroll', element('p', '', bursts.count), list);
}

function buildRow(row) {
  const subtitle = [row.devices && row.place, row.link].filter(Boolean).join(': ');
  return element('section', '',
    element('h2', '', row.devices || row.place), element('p', 'faint', subtitle),
    ...buildPlots(row), element('div', 'scroll', table(row.statistics)),
    ...row.remarks.map(([remark]) => element('p', 'faint', remark)),
    element('div', 'bursts', ...row.series.filter((series) => series.bursts).map(buildBursts)));
}

points.total = points.samples.reduce((sum, samples) => sum + samples);
document.title = `${data.file} - pcmon`;
byId('file').textContent = data.file;
byId('facts').append(...data.facts.flatMap(([label, fact]) =>
  [element('dt', '', label), element('dd', '', fact)]));
byId('rows').append(...data.rows.map(buildRow));
byId('legend').append(...[
  'A line is the mean, its shade spans the least to the peak, and dots are the threshold of a burst.',
  ...data.legend.flat(),
].map((line) => element('p', '', line)));
byId('reset').onclick = () => show(whole.from, whole.to);
byId('out').onclick = () => show(2 * view.from - view.to, 2 * view.to - view.from);
onresize = matchMedia('(prefers-color-scheme: dark)').onchange = () => show(view.from, view.to);
show(whole.from, whole.to);
