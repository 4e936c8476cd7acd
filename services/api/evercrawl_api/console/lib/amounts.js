// Finds what looks like a price on a stored page, with a rule for each, so that nobody has to know CSS.

const SIGN = String.raw`(?:\p{Sc}|\b(?:[A-Z]{3}|kr|Rp|Ft)\b|zł|Kč|円|元)`;
const AMOUNT = new RegExp(String.raw`\d[.,]\d\d(?!\d)|${SIGN}\s?\d|\d\s?${SIGN}`, "u");
const [MOST_AMOUNTS, MOST_CHARACTERS, MOST_STEPS] = [12, 32, 6];

// A long number in a name is one product's, and the rule is for all.
const isLasting = (name) => name && !/\d{3}/.test(name);
const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();

function stepTo(element) {
  if (isLasting(element.id)) return `#${CSS.escape(element.id)}`;
  const classes = [...element.classList].filter(isLasting).slice(0, 2);
  const step = CSS.escape(element.localName) + classes.map((name) => `.${CSS.escape(name)}`).join("");
  const siblings = [...element.parentNode.children].filter((one) => one.localName === element.localName);
  const isFirst = siblings.find((one) => one.matches(step)) === element;
  return isFirst ? step : `${step}:nth-of-type(${siblings.indexOf(element) + 1})`;
}

function ruleFor(element, page) {
  const steps = [];
  for (let above = element; above && steps.length < MOST_STEPS; above = above.parentElement) {
    steps.unshift(stepTo(above));
    const rule = steps.join(" > ");
    if (/[#.]/.test(rule) && page.querySelector(rule) === element) return rule;
  }
  return page.querySelector(steps.join(" > ")) === element ? steps.join(" > ") : null;
}

// A parsed document is inert: it runs no script and loads nothing.
export function amountsOn(source) {
  const page = new DOMParser().parseFromString(source, "text/html");
  const isAmount = (element) => textOf(element).length <= MOST_CHARACTERS && AMOUNT.test(textOf(element));
  const amounts = [];
  for (const element of page.body.querySelectorAll(":not(script, style, option)")) {
    if (element.childElementCount > 4 || !isAmount(element) || [...element.children].some(isAmount)) continue;
    const rule = ruleFor(element, page);
    if (rule && amounts.push({ text: textOf(element), rule }) === MOST_AMOUNTS) break;
  }
  return amounts;
}
