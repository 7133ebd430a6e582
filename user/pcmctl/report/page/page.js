// SPDX-License-Identifier: GPL-2.0-only
// Builds the report's page from the JSON that html.c embeds, and handles zooming and hovering.
// A recording may come from anywhere, so its strings only ever become text nodes, never markup.
/* global Plot, STATUSES, formatValue, formatSpan, formatTime, pointAt, pointsIn */
'use strict';

const COLOURS = 6;
const LEAST_DRAG_PIXELS = 4;
const LEAST_VIEW_SECONDS = 1e-6;
// The titles of the plots by the role of their series, in the order in which they are stacked.
const TITLES = new Map([['bytes', 'Bytes'], ['misses', 'Misses'], ['latency', 'Latency']]);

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

// Gives the values of all the section's plots at the pointer's time, and draws a line through them.
function showTip(plot, event) {
  const tip = byId('tip');
  const point = pointNear(plot, event.clientX);
  const [span, samples, lost] =
    [points.end[point] - points.start[point], points.samples[point], points.lost[point]];
  const {cursor, members} = plot.group;
  tip.replaceChildren(
    element('p', 'faint', `${formatTime(points.start[point], span / samples / 10)}, ` +
      `${samples} sample${samples === 1 ? '' : 's'} over ${formatSpan(span)}`),
    ...members.flatMap((member) => member.series).filter((series) => !series.hidden).map((series) =>
      element('p', '', swatch(series.colour), `${series.name}: ${describePoint(series, point)}`)),
    lost ? element('p', '', swatch('limit'), `${lost} lost: only the mean over them is known`) : '');
  tip.hidden = cursor.hidden = false;
  cursor.style.left = `${plot.x(plot.timeAt(event.clientX))}px`;
  const fits = event.clientX + 16 + tip.offsetWidth < document.documentElement.clientWidth;
  tip.style.left = `${Math.max(0, fits ? event.clientX + 16 : event.clientX - 16 - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
}

function hideTip(plot) {
  byId('tip').hidden = plot.group.cursor.hidden = true;
}

function followPointer(plot) {
  const {canvas} = plot;
  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    drag = {x: event.clientX, time: plot.timeAt(event.clientX), pans: event.shiftKey};
    canvas.setPointerCapture(event.pointerId);
    hideTip(plot);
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
  canvas.onpointerleave = () => hideTip(plot);
  canvas.ondblclick = () => show(whole.from, whole.to);
}

function buildKeys(plot, title) {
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
  return element('div', 'keys', title ? element('strong', '', title) : '', ...keys,
    ...marks.map(([colour, words]) => element('span', 'faint', swatch(colour), words)));
}

function buildPlot({title, series}, group, isFirst, isLast) {
  series.forEach((one, index) => { one.colour = `series-${index % COLOURS}`; });
  const canvas = element('canvas', `${isFirst ? '' : 'minor'} ${isLast ? 'timed' : ''}`);
  const plot = new Plot(canvas, points, series, data.firings, isLast);
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', `${series.map((one) => one.name).join(', ')} over time`);
  plot.group = group;
  group.members.push(plot);
  plots.push(plot);
  followPointer(plot);
  return element('div', '', buildKeys(plot, title), canvas);
}

// Turns a ratio of hits into one of misses, so that higher is worse in the whole plot.
function asMisses(series) {
  const rest = (values) => values.map((value) => 1 - value);
  return {
    ...series, name: series.name.replace('_hit_ratio', ' misses'), role: 'misses', bursts: null,
    least: rest(series.most), mean: rest(series.mean), most: rest(series.least),
  };
}

// Sorts series into plots: one for each title and unit, or more if the colours run out. The plot of
// the bytes has the link's capacity, so the link's use gets no plot beside it.
function sortIntoPanels(all) {
  const hasBytes = all.some((series) => series.role === 'bytes');
  const panels = [];
  for (const one of all.filter((series) => series.most && !(hasBytes && series.role === 'link'))) {
    const series = one.role === 'hits' ? asMisses(one) : one;
    const title = TITLES.get(series.role);
    const panel = panels.find((other) => other.title === title &&
      other.series[0].unit === series.unit && other.series.length < COLOURS);
    if (panel) panel.series.push(series);
    else panels.push({title, series: [series]});
  }
  const rank = ({title}) => [...TITLES.values(), undefined].indexOf(title);
  return panels.sort((one, other) => rank(one) - rank(other));
}

// Stacks a section's plots on one time axis, which is under the last.
function buildPlots(all) {
  const group = {cursor: element('div', 'cursor'), members: []};
  const built = sortIntoPanels(all).map((panel, index, panels) =>
    buildPlot(panel, group, index === 0, index === panels.length - 1));
  group.cursor.hidden = true;
  if (all.some((series) => !series.most)) {
    built.push(element('p', 'faint', 'The page has no room to plot all of these metrics.'));
  }
  return element('div', 'plots', ...built, group.cursor);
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

function buildSection(section) {
  const all = section.series.map(({position, scope}) => {
    const series = data.series[position];
    return {...series, name: scope ? `${series.name} (${scope})` : series.name};
  });
  return element('section', '',
    element('h2', '', section.devices || section.place),
    element('p', 'faint', section.devices && section.place),
    buildPlots(all), element('div', 'scroll', table(section.statistics)),
    ...section.remarks.map(([remark]) => element('p', 'faint', remark)),
    element('div', 'bursts', ...all.filter((series) => series.bursts).map(buildBursts)));
}

function buildFacts(facts) {
  return element('dl', '', ...facts.flatMap(([label, fact]) =>
    [element('dt', '', label), element('dd', '', fact)]));
}

// A finding is one line, which opens to its evidence and advice. The likeliest cause starts open.
function buildFinding({severity, summary, id, devices, evidence, advice}, index) {
  const lines = (label, texts) => texts.map((text, line) => [line ? '' : label, text]);
  const node = element('details', severity,
    element('summary', '', element('strong', '', severity === 'problem' ? 'Problem' : 'Note'),
      ` ${summary} `, element('span', 'faint', `[${id}]`)),
    buildFacts([...lines('Devices', devices.length ? [devices.join(', ')] : []),
      ...lines('Evidence', evidence), ['To do', advice]]));
  node.open = index === 0 && severity === 'problem';
  return node;
}

function buildUnchecked(unchecked) {
  const count = new Set(unchecked.map(({id}) => id)).size;
  if (!count) return '';
  return element('details', 'faint',
    element('summary', '', `${count} check${count === 1 ? '' : 's'} lacked data`),
    buildFacts(unchecked.map(({id, reason, places}) =>
      [id, places ? `${reason}, at ${places.join(', ')}` : reason])));
}

points.total = points.samples.reduce((sum, samples) => sum + samples);
for (const series of data.series.filter((one) => one.most)) {
  series.statuses = decode(series.statuses, Uint8Array);
  for (const key of ['least', 'mean', 'most']) series[key] = decode(series[key], Float32Array);
}
document.title = `${data.file} - pcmon`;
byId('file').textContent = data.file;
byId('findings').append(element('h2', '', data.headline), ...data.findings.map(buildFinding),
  buildUnchecked(data.unchecked));
byId('command').append(buildFacts(data.command));
byId('command').hidden = !data.command.length;
byId('rows').append(
  ...data.busy.map(buildSection),
  data.absence && element('section', '', data.absence),
  data.others.length ? element('section', '', buildFacts(data.others)) : '',
  ...data.places.map(buildSection),
  data.rows.length ? element('h1', '', 'Every row') : '',
  ...data.rows.map(buildSection));
byId('facts').append(buildFacts(data.facts));
byId('legend').append(...[
  'A line is the mean, its shade spans the least to the peak, and dots are the threshold of a burst.',
  'A series marked (stack) or (socket) counts all the devices there together.',
  ...data.legend.flat(),
].map((line) => element('p', '', line)));
byId('reset').onclick = () => show(whole.from, whole.to);
byId('out').onclick = () => show(2 * view.from - view.to, 2 * view.to - view.from);
onresize = matchMedia('(prefers-color-scheme: dark)').onchange = () => show(view.from, view.to);
show(whole.from, whole.to);
