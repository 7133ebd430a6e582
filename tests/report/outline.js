// SPDX-License-Identifier: GPL-2.0-only
// The tests append this script to a report's page, like probe.js. It replaces the page with what
// each section says and plots, as JSON. The pointer hovers at the time in the URL's fragment.
/* global plots */
'use strict';

{
  const textOf = (node) => node && node.textContent;
  const describe = (section) => {
    const own = plots.filter((plot) => section.contains(plot.canvas));
    const x = (plot) => plot.canvas.getBoundingClientRect().left + plot.x(Number(location.hash.slice(1)));
    if (own.length) own[0].canvas.dispatchEvent(new PointerEvent('pointermove', {clientX: x(own[0])}));
    return {
      heading: textOf(section.querySelector('h2')),
      text: section.innerText,
      tip: own.length ? [...document.querySelectorAll('#tip p')].map((line) => line.textContent) : [],
      plots: own.map((plot) => ({
        title: textOf(plot.canvas.previousSibling.querySelector('strong')),
        names: plot.series.map((series) => series.name), x: x(plot), hasTimeAxis: plot.hasTimeAxis,
      })),
    };
  };
  const seen = {
    sections: [...document.querySelectorAll('section:not([hidden])')].map(describe),
    foreignElements: document.querySelectorAll('img, b').length,
    hacked: Boolean(window.hacked),
  };
  document.body.textContent = `seen:${encodeURIComponent(JSON.stringify(seen))}:`;
}
