// Times as people read them, in the browser's time zone.

const RELATIVE = new Intl.RelativeTimeFormat("en");
const CLOCK = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
// Each unit, its seconds, and how many of it there must be. "2 days" would be a poor name for 37 hours.
const UNITS = [["day", 86400, 2], ["hour", 3600, 1], ["minute", 60, 1]];

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
export const clock = (time) => CLOCK.format(new Date(time));

// What `isAhead` has not happened yet, even if its time has come.
export function relative(time, { isAhead = false } = {}) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size, least]) => Math.abs(seconds) >= size * least) ?? [];
  if (!unit) return isAhead ? "about to start" : "just now";
  const phrase = RELATIVE.format(Math.trunc(seconds / size), unit);
  return isAhead && seconds < 0 ? `due ${phrase}` : phrase;
}

export function duration(run) {
  const seconds = Math.max((new Date(run.ended_at ?? Date.now()) - new Date(run.started_at)) / 1000, 0);
  if (seconds < 120) return `${seconds.toFixed(0)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// The moment at which a date, or a day so many later, begins here.
export function startOfDay(date, daysLater = 0) {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return /^[12]\d{3}-/.test(date) ? start.toJSON() : null; // a year is 0002 while it is being typed
}
