// Numbers and times as people read them.

const WHOLE = new Intl.NumberFormat('en');
const THREE_DIGITS = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'short',
});
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

export const count = (number) => WHOLE.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const percent = (share) => `${Math.round(Math.min(1, share) * 100)}%`;
export const times = (ratio) => `${count(Math.round(ratio))} times`;
export const nanos = (value) => duration(value / 1e6);

export function duration(millis) {
  if (millis === 0) return '0 ms';
  if (millis < 0.9995) return `${THREE_DIGITS.format(millis * 1000)} µs`;
  if (millis < 999.5) return `${THREE_DIGITS.format(millis)} ms`;
  if (millis < 59_950) return `${(millis / 1000).toFixed(1)} s`;
  const seconds = Math.round(millis / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function bytes(number) {
  let unit = 0;
  for (; number >= 1024 && unit < BYTE_UNITS.length - 1; unit++) number /= 1024;
  return `${THREE_DIGITS.format(number)} ${BYTE_UNITS[unit]}`;
}

export const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const clock = (epochMillis) => TIME.format(epochMillis);

export function moment(epochMillis) {
  const today = new Date(epochMillis).toDateString() === new Date().toDateString();
  return (today ? TIME : DAY_AND_TIME).format(epochMillis);
}

/** Splits "map() at Orders.java:41" into the operator and the place, which may be empty. */
export function splitCallSite(callSite) {
  const at = callSite.indexOf(' at ');
  return at < 0 ? [callSite, ''] : [callSite.slice(0, at), callSite.slice(at + 4)];
}
