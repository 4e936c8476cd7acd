// Prices as people read them.

const formats = new Map();

function formatOf(currency, least, most) {
  const key = `${currency} ${least} ${most}`;
  const options = { minimumFractionDigits: least, maximumFractionDigits: most };
  if (!formats.has(key)) {
    formats.set(key, new Intl.NumberFormat([], currency ? { ...options, style: "currency", currency } : options));
  }
  return formats.get(key);
}

export const decimalsOf = (amount) => Math.min(String(amount).split(".")[1]?.replace(/0+$/, "").length ?? 0, 6);

// `symbol` is the sign on the shop's page, for a currency that is not known.
export function money(amount, currency, symbol, decimals = null) {
  if (amount == null) return "No price";
  const usual = currency ? formatOf(currency).resolvedOptions().maximumFractionDigits : /\./.test(amount) * 2;
  const digits = decimals ?? Math.max(usual, decimalsOf(amount));
  const text = formatOf(currency, digits, digits).format(amount);
  if (currency || !symbol) return text;
  return /\p{Sc}$/u.test(symbol) ? symbol + text : `${text}\u00a0${symbol}`;
}

export const priceOf = (offer, amount = offer.price) => money(amount, offer.currency, offer.currency_symbol);

export function percent(number) {
  const digits = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  return `${Math.abs(number).toLocaleString([], digits)}%`;
}
