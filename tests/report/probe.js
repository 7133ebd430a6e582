// SPDX-License-Identifier: GPL-2.0-only
// The tests append this script to a report's page and open that in a browser. It hovers, zooms and
// resets as a user would, and then replaces the page with its observations, as JSON.
/* global plots */
'use strict';

{
  const [plot] = plots;
  const {canvas} = plot;
  const box = canvas.getBoundingClientRect();
  const text = (id) => document.getElementById(id).textContent;
  const point = (type, x) => canvas.dispatchEvent(
    new PointerEvent(type, {pointerId: 1, clientX: box.left + x, clientY: box.top + 50}));

  // Returns, for each column of the canvas, the value on the plot's axis of its highest blue pixel.
  const plottedValues = () => {
    const {width, height} = canvas;
    const copy = new OffscreenCanvas(width, height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    const {data} = copy.getImageData(0, 0, width, height);
    const isBlue = (at) => data[at + 3] > 100 && data[at + 2] > data[at] + 100;
    return Array.from({length: width}, (_, x) => {
      for (let y = 0; y < height; y++) {
        // Require two pixels, to skip the threshold's dotted line, which is one pixel tall.
        if (isBlue(4 * (y * width + x)) && isBlue(4 * ((y + 1) * width + x))) {
          return (y - plot.y(0)) / (plot.y(1e9) - plot.y(0)) * 1e9;
        }
      }
      return null;
    });
  };
  const look = () => {
    const values = plottedValues();
    const x = values.indexOf(Math.max(...values));
    point('pointermove', x);
    return {values, x, time: plot.timeAt(box.left + x), tip: text('tip'), view: text('view')};
  };

  const seen = {whole: look(), zooms: []};
  const gap = Math.round(plot.x(Number(location.hash.slice(1))));
  point('pointermove', gap);
  seen.gap = {value: seen.whole.values[gap], tip: text('tip')};
  for (let last = seen.whole; seen.zooms.length < 2; last = seen.zooms[seen.zooms.length - 1]) {
    point('pointerdown', last.x - 8);
    point('pointermove', last.x + 8);
    point('pointerup', last.x + 8);
    seen.zooms.push(look());
  }
  canvas.dispatchEvent(new MouseEvent('dblclick'));
  seen.reset = text('view');
  seen.heading = document.querySelector('main h2').textContent;
  seen.table = document.querySelector('table').innerText;
  seen.foreignElements = document.querySelectorAll('img, b').length;
  seen.hacked = Boolean(window.hacked);
  seen.requests = performance.getEntriesByType('resource').length;
  document.body.textContent = `seen:${encodeURIComponent(JSON.stringify(seen))}:`;
}
