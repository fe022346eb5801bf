// Moments of a run as people and profrt-report spell them.

/** @import { Profile, Span } from "./profile.js" */

const SECOND = 1_000_000_000n;
const DAY = 86_400e9;
/** @type {Record<string, number>} */
const UNITS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, min: 60e9, h: 3600e9, d: DAY };

/**
 * @param {bigint} time
 * @returns {string} Seconds, with every digit that counts.
 */
export function exactSeconds(time) {
  return `${time / SECOND}.${String(time % SECOND).padStart(9, "0")}`.replace(/\.?0*$/, "");
}

/**
 * @param {string} text
 * @returns {bigint | null} The reverse of `exactSeconds`.
 */
export function parseExactSeconds(text) {
  const [, whole, fraction = ""] = /^(\d{1,12})(?:\.(\d{1,9}))?$/.exec(text) ?? [];
  return whole ? BigInt(whole) * SECOND + BigInt(fraction.padEnd(9, "0")) : null;
}

/**
 * @param {Profile} profile
 * @param {number} time
 * @returns {string} A value for --from or --to.
 */
export function timeArgument({ origin }, time) {
  if (origin === null) return `${exactSeconds(BigInt(time))}s`;
  const moment = origin + BigInt(time);
  const fraction = exactSeconds(moment % SECOND).slice(1);
  return `${new Date(Number(moment / SECOND) * 1000).toISOString().slice(0, 19)}${fraction}Z`;
}

/**
 * @param {Profile} profile
 * @returns {number} What to add to a time to get the time since the local midnight before the run. 0 with no origin.
 */
export function clockOffset({ origin }) {
  if (origin === null) return 0;
  const midnight = new Date(Number(origin / 1_000_000n)).setHours(0, 0, 0, 0);
  return Number(origin - BigInt(midnight) * 1_000_000n);
}

/**
 * @param {Profile} profile
 * @param {number} time
 * @param {number} [step] The smallest difference that must show. Without it, all but trailing zeros show.
 * @returns {string} Such as "1.033 s", or "03:12:05.2" where times are times of day.
 */
export function formatMoment(profile, time, step) {
  const isClock = profile.origin !== null;
  const least = step ?? Math.min(profile.slice, 1e6);
  const [scale, suffix] = isClock || time >= 1e9 || least >= 1e8 ? [1e9, " s"] : [1e6, " ms"];
  const digits = Math.max(0, Math.ceil(Math.log10(scale / least) - 1e-9));
  const fixed = ((time + Number((profile.origin ?? 0n) % SECOND)) / scale).toFixed(digits);
  const number = step === undefined && digits > 0 ? fixed.replace(/\.?0*$/, "") : fixed;
  if (profile.origin === null) return number + suffix;
  const [whole, fraction] = number.split(".");
  const clock = new Date((Number(profile.origin / SECOND) + Number(whole)) * 1000).toTimeString().slice(0, 8);
  return fraction ? `${clock}.${fraction}` : clock;
}

/**
 * @param {Profile} profile
 * @param {string} typed Such as "1.5", "1,5 s", "200ms", "-10m", or a time of day.
 * @returns {number | null}
 */
export function parseMoment(profile, typed) {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/,(?!\d{3}\b)/, ".")
    .replace("−", "-");
  const clock = /^(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/.exec(text);
  if (clock && profile.origin !== null) {
    const originMilliseconds = Number(profile.origin / 1_000_000n);
    const middle = (profile.span.start + profile.span.end) / 2;
    const [nearest] = [-DAY, 0, DAY]
      .map((shift) => new Date(originMilliseconds + (middle + shift) / 1e6).setHours(+clock[1], +clock[2], 0, 0))
      .map((minute) => Number(BigInt(minute) * 1_000_000n - (profile.origin ?? 0n)) + Number(clock[3] ?? 0) * 1e9)
      .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
    return nearest;
  }
  const [, sign, number, unit] = /^(-?)(\d+\.?\d*|\.\d+) *([a-zµ]*)$/.exec(text) ?? [];
  if (!number || !Object.hasOwn(UNITS, unit || "s")) return null;
  const length = Number(number) * UNITS[unit || "s"];
  return sign ? profile.span.end - length : length;
}

/**
 * Samples are known only by their slices, so a range must not end inside one.
 * @param {Profile} profile
 * @param {Span} range
 * @returns {Span | null} The nearest such range within the page's span; null if it has no length.
 */
export function snapRange({ span, slice }, range) {
  const [start, end] = [range.start, range.end].map((time) => {
    if (time <= span.start) return span.start;
    const snapped = Math.max(span.start, Math.round(time / slice) * slice);
    return Math.max(time, snapped + 1) >= span.end ? span.end : snapped;
  });
  return start < end ? { start, end } : null;
}
