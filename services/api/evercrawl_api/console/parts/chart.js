// Prices over time, as steps: a price holds until the next point, and a point with no price starts a gap.
// A line has a `label`, `points` of a time in milliseconds and a number or null, and the name of a `colour`.

import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/html.js";
import { decimalsOf, money } from "../lib/money.js";
import { Shared } from "../lib/shared.js";
import { clock } from "../lib/times.js";
import uPlot from "../vendor/uplot/uPlot.esm.js";

const [HEIGHT, DAY, FONT] = [280, 86_400_000, "12px Inter, system-ui, sans-serif"];
const looks = new Shared(0); // a canvas follows neither the theme nor a late font by itself
const restyle = () => looks.set(looks.value + 1);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
document.fonts.addEventListener("loadingdone", restyle);

const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// All lines get a value at the same times. One more just before each gap lets the old price reach it.
function aligned(lines) {
  const moments = lines.flatMap(({ points }) => points.flatMap(([at, price]) => (price == null ? [at - 1, at] : at)));
  const times = [...new Set(moments)].sort((one, other) => one - other);
  const values = lines.map(({ points }) => {
    let next = 0;
    return times.map((time) => {
      while (points[next]?.[0] <= time) next += 1;
      return points[next - 1]?.[1] ?? null;
    });
  });
  return [times, ...values];
}

function timeLabels(_plot, ticks, _axis, _space, step) {
  const hours = { timeStyle: step < 60_000 ? "medium" : "short" };
  const days = step < 28 * DAY ? { month: "short", day: "numeric" } : { month: "short", year: "numeric" };
  const isMidnight = (date) => date.toTimeString().startsWith("00:00:00");
  const label = (date) => date.toLocaleString([], step >= DAY || isMidnight(date) ? days : hours);
  return ticks.map((tick) => label(new Date(tick)));
}

function widthOfLabels(plot, labels) {
  plot.ctx.save();
  plot.ctx.font = FONT;
  const width = Math.max(0, ...(labels ?? []).map((label) => plot.ctx.measureText(label).width));
  plot.ctx.restore();
  return Math.ceil(width) + 16;
}

function seriesOf({ colour, isMain, isDashed }) {
  const steps = (plot, line) =>
    plot.data[line].flatMap((price, index, all) => (price != null && price !== all[index - 1] ? index : []));
  return {
    stroke: colourOf(colour),
    width: isMain ? 2.5 : 1.75,
    dash: isDashed ? [4 * devicePixelRatio, 4 * devicePixelRatio] : undefined,
    paths: uPlot.paths.stepped({ align: 1 }),
    points: { show: false, filter: isDashed ? null : steps, size: 6, fill: colourOf(colour) },
  };
}

function optionsFor(lines, currency, symbol) {
  const axis = { font: FONT, stroke: colourOf("soft"), ticks: { show: false } };
  const priceLabels = (_plot, ticks) => {
    const decimals = Math.max(...ticks.map(decimalsOf));
    return ticks.map((tick) => money(tick, currency, symbol, decimals && Math.max(decimals, 2)));
  };
  const priceRange = (_plot, low, high) => {
    const margin = Math.max((high - low) * 0.15, high * 0.03) || 1;
    return [Math.max(low - margin, 0), high + margin];
  };
  const timeRange = (_plot, first, last) => {
    const margin = (last - first) * 0.015 || 3_600_000;
    return [first - margin, last + margin];
  };
  return {
    ms: 1,
    padding: [12, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: { x: { range: timeRange }, y: { range: priceRange } },
    series: [{}, ...lines.map(seriesOf)],
    axes: [
      { ...axis, values: timeLabels, space: 90, size: 32, grid: { show: false } },
      { ...axis, values: priceLabels, space: 44, size: widthOfLabels, grid: { stroke: colourOf("line"), width: 1 } },
    ],
  };
}

export function Chart({ label, lines, currency, symbol }) {
  const [holder, [pointed, setPointed]] = [useRef(), useState(null)];
  const content = JSON.stringify([lines, currency, symbol]);
  const data = useMemo(() => aligned(lines), [content]);

  useLayoutEffect(() => {
    const size = () => ({ width: holder.current?.clientWidth ?? 0, height: HEIGHT });
    const hooks = { setCursor: [(plot) => setPointed(plot.cursor.idx)] };
    const plot = new uPlot({ ...optionsFor(lines, currency, symbol), ...size(), hooks }, data, holder.current);
    const observer = new ResizeObserver(() => size().width !== plot.width && plot.setSize(size()));
    observer.observe(holder.current);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [content, looks.use()]);

  const index = Math.min(pointed ?? Infinity, data[0].length - 1);
  const entry = (line, number) => {
    const price = data[number + 1][index];
    return line.label && html`
      <li>
        <i class="swatch ${line.isDashed ? "dashed" : ""}" style=${{ color: `var(--${line.colour})` }} />${line.label}
        <strong class="price">${price == null ? "–" : money(price, currency, symbol)}</strong>
      </li>`;
  };
  return html`
    <figure class="chart">
      <figcaption>
        <ul class="legend">${lines.map(entry)}</ul>
        <small>${pointed == null ? "Latest" : clock(data[0][index])}</small>
      </figcaption>
      <div class="plot" ref=${holder} role="img" aria-label=${label} />
    </figure>`;
}
