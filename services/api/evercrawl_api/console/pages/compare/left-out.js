// Why an offer does not count in a comparison.

export const LEFT_OUT = {
  own_shop: "It is your own shop",
  not_watched: "You no longer watch this shop, or this market of it",
  sold_out: "It is sold out",
  used: "It is used or refurbished",
  no_price: "It shows no price",
  from_price: "It is a “from” price",
  stale: "Its page has stopped answering",
  other_currency: "Its currency has no exchange rate",
  unknown_currency: "The currency is not known",
  doubtful: "It may be another product",
};
