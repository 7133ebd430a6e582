// SPDX-License-Identifier: GPL-2.0-only
// Draws the report's plots on canvases. A point stands for one or more samples: see envelope.h.
/* exported Plot, STATUSES, formatValue, formatSpan, formatTime, pointAt, pointsIn */
'use strict';

// Each status that is drawn, with its bit in a point's statuses.
const STATUSES = [['estimated', 2], ['disturbed', 4], ['unavailable', 8]];
const MARGIN = {left: 76, right: 12, top: 10, bottom: 10};
const TIME_AXIS_PIXELS = 18;

function formatValue(value, unit) {
  const round = (number) => String(Number(number.toPrecision(3)));
  if (unit === 'ratio') return `${round(100 * value)}%`;
  if (unit === 's') return formatSpan(value);
  if (unit === 'ns' && value >= 999.5) return formatSpan(value / 1e9);
  if (unit.includes('/') && !unit.endsWith('/s')) return round(value);
  let prefix = 0;
  for (; Math.abs(value) >= 999.5 && prefix < 6; prefix++) value /= 1000;
  const short = unit.length <= 4 ? unit : unit.endsWith('/s') ? '/s' : '';
  return `${round(value)} ${['', ...'kMGTPE'][prefix]}${short}`.trim();
}

function formatSpan(seconds) {
  const [scale, unit] = seconds >= 0.9995 ? [1, 's'] : seconds >= 9.995e-4 ? [1e3, 'ms'] : [1e6, 'us'];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

// Formats a time with enough decimals to distinguish times that are `step` apart.
function formatTime(seconds, step) {
  return `${seconds.toFixed(Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-6))))} s`;
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

function ticks(from, to, step) {
  const first = Math.ceil(from / step);
  const length = Math.min(100, Math.floor(to / step + 1e-9) - first + 1);
  return Array.from({length}, (_, index) => (first + index) * step);
}

// Returns the first point that ends after `time`, or else the last point.
function pointAt(points, time) {
  let low = 0;
  for (let high = points.end.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    if (points.end[middle] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

function pointsIn(points, view) {
  const [first, last] = [pointAt(points, view.from), pointAt(points, view.to)];
  return [first, last > first && points.start[last] >= view.to ? last - 1 : last];
}

// One plot, of series that have the same unit. Each column of pixels is shaded from the minimum to
// the maximum of its points, so a spike keeps its height at any zoom.
class Plot {
  constructor(canvas, points, series, firings, hasTimeAxis) {
    Object.assign(this, {canvas, points, series, firings, hasTimeAxis});
  }

  timeAt(clientX) {
    const x = clientX - this.canvas.getBoundingClientRect().left - MARGIN.left;
    return this.view.from + (this.view.to - this.view.from) * x / this.width;
  }

  x(time) {
    const share = (time - this.view.from) / (this.view.to - this.view.from);
    return MARGIN.left + this.width * Math.min(1, Math.max(0, share));
  }

  y(value) {
    return MARGIN.top + this.height * (this.top - value) / (this.top - this.bottom);
  }

  colour(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  draw(view, selection) {
    const {canvas} = this;
    this.view = view;
    this.width = Math.max(1, canvas.clientWidth - MARGIN.left - MARGIN.right);
    this.height = canvas.clientHeight - MARGIN.top - MARGIN.bottom -
      (this.hasTimeAxis ? TIME_AXIS_PIXELS : 0);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.pen = canvas.getContext('2d');
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = '12px system-ui, sans-serif';

    const shown = this.series.filter((series) => !series.hidden);
    const reduced = shown.map((series) => this.reduce(series));
    this.chooseScale(reduced);
    this.drawAxes();
    for (const columns of reduced) this.drawStatuses(columns);
    this.drawLosses();
    // Draw the tallest series first, so that it hides no other.
    for (const columns of reduced.sort((one, other) => other.peak - one.peak)) this.drawSeries(columns);
    this.drawLimits(shown);
    if (selection) this.band(this.x(selection[0]), this.x(selection[1]), this.colour('series-0'), 0.2);
  }

  // Calls `visit` with each point in view, and the first and last column that it covers.
  eachPoint(visit) {
    const [first, last] = pointsIn(this.points, this.view);
    for (let point = first; point <= last; point++) {
      const left = Math.min(this.width - 1, Math.floor(this.x(this.points.start[point]) - MARGIN.left));
      const right = Math.floor(this.x(this.points.end[point]) - MARGIN.left) - 1;
      visit(point, left, Math.max(left, right));
    }
  }

  // Combines the points in view into one minimum, maximum and mean for each column of pixels.
  reduce(series) {
    const filled = (value) => new Float64Array(this.width).fill(value);
    const columns = {
      series, least: filled(Infinity), most: filled(-Infinity), amount: filled(0),
      seconds: filled(0), statuses: new Uint8Array(this.width),
    };
    this.eachPoint((point, left, right) => {
      const seconds = this.points.end[point] - this.points.start[point];
      for (let column = left; column <= right; column++) {
        columns.statuses[column] |= series.statuses[point];
        if (Number.isNaN(series.mean[point])) continue;
        columns.least[column] = Math.min(columns.least[column], series.least[point]);
        columns.most[column] = Math.max(columns.most[column], series.most[point]);
        columns.amount[column] += series.mean[point] * seconds;
        columns.seconds[column] += seconds;
      }
    });
    columns.peak = Math.max(0, ...columns.most);
    return columns;
  }

  // The scale includes the link's capacity, unless the peak is under a quarter of that.
  chooseScale(reduced) {
    const peak = Math.max(0, ...reduced.map((columns) => columns.peak));
    const {capacity} = this.series[0];
    this.top = 1.08 * (peak > capacity / 4 ? Math.max(peak, capacity) : peak) || 1;
    this.bottom = Math.min(0, ...reduced.map((columns) => Math.min(...columns.least)));
  }

  drawAxes() {
    const {pen, view} = this;
    const [rule, faint] = [this.colour('rule'), this.colour('faint')];
    const valueStep = roundStep((this.top - this.bottom) / (this.height / 28));
    const timeStep = roundStep((view.to - view.from) / Math.max(1, this.width / 100));
    pen.textAlign = 'right';
    for (const value of ticks(this.bottom, this.top, valueStep)) {
      pen.fillStyle = rule;
      pen.fillRect(MARGIN.left, Math.round(this.y(value)), this.width, 1);
      pen.fillStyle = faint;
      pen.fillText(formatValue(value, this.series[0].unit), MARGIN.left - 8, this.y(value) + 4);
    }
    pen.textAlign = 'center';
    for (const time of ticks(view.from, view.to, timeStep)) {
      const label = formatTime(time, timeStep);
      const rightmost = this.canvas.clientWidth - pen.measureText(label).width / 2;
      pen.fillStyle = rule;
      pen.fillRect(Math.round(this.x(time)), MARGIN.top, 1, this.height + 8);
      pen.fillStyle = faint;
      if (!this.hasTimeAxis) continue;
      pen.fillText(label, Math.min(rightmost, this.x(time)), MARGIN.top + this.height + 22);
    }
  }

  band(left, right, colour, alpha, top = MARGIN.top, height = this.height) {
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(left, top, right - left, height);
    this.pen.globalAlpha = 1;
  }

  // Marks a column with a strip under the axis. If it is `shaded`, its whole height is tinted too.
  mark(column, colour, shaded) {
    const x = MARGIN.left + column;
    this.band(x, x + 1, colour, 1, MARGIN.top + this.height + 2, 5);
    if (shaded) this.band(x, x + 1, colour, 0.14);
  }

  drawStatuses(columns) {
    for (const [name, bit] of STATUSES) {
      const colour = this.colour(name);
      columns.statuses.forEach((statuses, column) => {
        if (statuses & bit) this.mark(column, colour, name !== 'estimated');
      });
    }
  }

  drawLosses() {
    const lost = new Uint8Array(this.width);
    const colour = this.colour('limit');
    this.eachPoint((point, left, right) => {
      if (this.points.lost[point]) lost.fill(1, left, right + 1);
    });
    lost.forEach((isLost, column) => isLost && this.mark(column, colour, true));
  }

  drawSeries({series, least, most, amount, seconds}) {
    const colour = this.colour(series.colour);
    let previous = NaN;
    for (let column = 0; column < this.width; column++) {
      const x = MARGIN.left + column;
      const mean = this.y(amount[column] / seconds[column]);
      if (seconds[column]) {
        const top = this.y(most[column]);
        const from = Number.isNaN(previous) ? mean : previous;
        this.band(x, x + 1, colour, 0.6, top, this.y(least[column]) - top);
        this.band(x, x + 1, colour, 0.8, top - 0.5, 1.5);
        this.band(x, x + 1, colour, 1, Math.min(from, mean) - 0.75, Math.abs(from - mean) + 1.5);
      }
      previous = mean;
    }
  }

  dashes(from, to, colour, pattern) {
    const {pen} = this;
    pen.strokeStyle = pen.fillStyle = colour;
    pen.setLineDash(pattern);
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  level(value, colour, pattern) {
    const y = Math.round(this.y(value)) + 0.5;
    this.dashes([MARGIN.left, y], [MARGIN.left + this.width, y], colour, pattern);
  }

  drawLimits(shown) {
    const {pen, firings, view} = this;
    const {capacity, capacityNote, unit} = this.series[0];
    for (const {bursts, colour} of shown) {
      if (bursts && bursts.spans.length && bursts.threshold < this.top) {
        this.level(bursts.threshold, this.colour(colour), [1, 4]);
      }
    }
    if (capacity) {
      const inView = capacity < this.top;
      if (inView) this.level(capacity, this.colour('limit'), [6, 4]);
      pen.fillStyle = this.colour('limit');
      pen.textAlign = 'right';
      const label = `link capacity ${formatValue(capacity, unit)}${capacityNote}`;
      pen.fillText(inView ? label : `${label}, off the scale`,
        MARGIN.left + this.width - 4, inView ? this.y(capacity) - 5 : MARGIN.top + 4);
    }
    for (const [index, time] of firings.filter((at) => at >= view.from && at <= view.to).entries()) {
      const x = Math.round(this.x(time)) + 0.5;
      this.dashes([x, MARGIN.top], [x, MARGIN.top + this.height], this.colour('ink'), [3, 3]);
      pen.textAlign = 'right';
      if (!index) pen.fillText('trigger', x - 4, MARGIN.top + 4);
    }
  }
}
