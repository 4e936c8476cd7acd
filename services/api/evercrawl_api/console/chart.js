// An offer's prices as steps: a price holds until the next observation.

import { h, svg } from "./dom.js";
import { clock, money } from "./format.js";

const HEIGHT = 260;
const MARGIN = { left: 70, right: 14, top: 14, bottom: 30 };
const DOT_PIXELS = 12;

function ticksAround(low, high) {
  const rough = (high - low || high * 0.2 || 1) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const first = Math.max(Math.ceil(low / step - 1.25), 0);
  return Array.from({ length: Math.floor(high / step + 1.25) - first + 1 }, (_, index) => (first + index) * step);
}

function draw(rows, currency, width) {
  const amount = (row, name) => (row[name] == null || row.currency !== currency ? null : Number(row[name]));
  const amounts = rows.flatMap((row) => [amount(row, "price"), amount(row, "regular_price")]).filter((one) => one != null);
  if (!amounts.length) return h("p.empty", "No run has found a price yet.");
  const ticks = ticksAround(Math.min(...amounts), Math.max(...amounts));
  const times = rows.map((row) => Date.parse(row.fetched_at));
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const span = times.at(-1) - times[0];
  const x = (index) => (index === rows.length ? right : left + 8 + (span && ((times[index] - times[0]) / span) * (right - left - 32)));
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - MARGIN.top);
  const steps = (name) =>
    rows.map((row, index) => {
      const [value, before] = [amount(row, name), index && amount(rows[index - 1], name)];
      return value == null ? "" : `${before ? "V" : `M${x(index)} `}${y(value)}H${x(index + 1)}`;
    });
  const style = span > 2 * 86400e3 ? { month: "short", day: "numeric" } : { timeStyle: span > 600e3 ? "short" : "medium" };
  const shares = !span ? [0] : width > 600 ? [0, 0.25, 0.5, 0.75, 1] : [0, 0.5, 1];
  const digits = Math.max(ticks[1] - ticks[0] < 1 ? 2 : 0, -Math.floor(Math.log10(ticks[1] - ticks[0])));
  const isDotted = (row, index) => rows.length * DOT_PIXELS <= right - left || row.price !== rows[index - 1]?.price;
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": "The price over time" },
    ticks.map((tick) => [
      svg("line.grid", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 10, y: y(tick) + 4, "text-anchor": "end" }, money(tick.toFixed(digits), currency)),
    ]),
    shares.map((share) => {
      const place = { x: left + 8 + share * (right - left - 32), y: HEIGHT - 8, "text-anchor": share === 1 ? "end" : share ? "middle" : "start" };
      return svg("text", place, new Date(times[0] + share * span).toLocaleString([], style));
    }),
    rows.map((row, index) => row.availability === "out_of_stock" && svg("rect.sold-out", { x: x(index), width: x(index + 1) - x(index), y: MARGIN.top, height: bottom - MARGIN.top })),
    svg("path.regular", { d: steps("regular_price").join("") }),
    svg("path.price", { d: steps("price").join("") }),
    rows.map((row, index) => {
      if (amount(row, "price") == null || !isDotted(row, index)) return null;
      const label = svg("title", `${money(row.price, currency)} on ${clock(row.fetched_at)}`);
      return svg("circle", { cx: x(index), cy: y(amount(row, "price")), r: 3.5 }, label);
    }),
  );
}

// `rows` are observations, oldest first. Those in another currency leave a gap.
export function priceChart(rows, currency) {
  const holder = h("div");
  new ResizeObserver(() => requestAnimationFrame(() => holder.clientWidth && holder.replaceChildren(draw(rows, currency, holder.clientWidth)))).observe(holder);
  return h("div.padded", holder);
}
