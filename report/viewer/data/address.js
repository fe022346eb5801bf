// The view as the part of the address after "#". What the page does not understand there, it leaves at its default.

import { findFunction, findPath, pathKey } from "./paths.js";
import { initialView } from "./store.js";
import { exactSeconds, parseExactSeconds, snapRange } from "./times.js";
/** @import { Span } from "./profile.js" */
/** @import { LabelChoice } from "./selection.js" */
/** @import { State, Store } from "./store.js" */

/**
 * @template T
 * @typedef {{write: (value: T) => string, read: (text: string) => T | null}} Field `read` gives null for text that it
 * cannot use.
 */

/** @typedef {Exclude<keyof State, "dark">} Name */

/** @type {Field<string>} */
const text = { write: String, read: String };

/**
 * @template {string} T
 * @param {...(T | false)} choices
 * @returns {{write: (value: string) => string, read: (text: string) => T | null}}
 */
function oneOf(...choices) {
  return { write: String, read: (given) => choices.find((choice) => choice === given) || null };
}

/**
 * @param {string} given
 * @returns {LabelChoice[] | null}
 */
function readLabels(given) {
  try {
    /** @type {(choice: unknown[]) => boolean} */
    const isChoice = ([key, value]) => typeof key === "string" && (value === null || typeof value === "string");
    return JSON.parse(given).filter(isChoice);
  } catch {
    return null;
  }
}

/**
 * @param {Store} store
 * @returns {{[Key in Name]: Field<NonNullable<State[Key]>>}} Boxes come last, since the other fields say which there are.
 */
function fields(store) {
  const { profile } = store;
  const origin = profile.origin ?? 0n;
  // A base has no times, threads or contexts.
  const canFilter = profile.base === null;
  /** @type {<T>(field: Field<T>) => Field<T>} */
  const filter = (field) => (canFilter ? field : { ...field, read: () => null });
  /** @type {Field<Span>} */
  const span = filter({
    write: ({ start, end }) => [start, end].map((time) => exactSeconds(origin + BigInt(time))).join("-"),
    read: (given) => {
      const [start, end] = given.split("-").map((part) => parseExactSeconds(part));
      if (typeof start !== "bigint" || typeof end !== "bigint") return null;
      return snapRange(profile, { start: Number(start - origin), end: Number(end - origin) });
    },
  });
  /** @type {Field<number[]>} */
  const box = { write: (path) => pathKey(profile, path), read: (given) => findPath(store, given) };
  const isWall = canFilter && profile.metric === "wall";
  return {
    range: span,
    window: span,
    threads: filter({
      write: (ids) => [...ids].join("-"),
      read: (given) => (/^\d+(-\d+)*$/.test(given) ? new Set(given.split("-").map(Number)) : null),
    }),
    region: filter(text),
    outside: filter({ write: String, read: (given) => given === "true" }),
    labels: filter({ write: (labels) => JSON.stringify(labels), read: readLabels }),
    activity: oneOf(isWall && "running", isWall && "ready", isWall && "waiting"),
    focus: text,
    frames: oneOf("physical", "user"),
    direction: oneOf("bottom-up"),
    side: oneOf(!canFilter && "base"),
    query: text,
    finding: { write: String, read: (given) => (profile.findings[Number(given) - 1] ? Number(given) : null) },
    table: oneOf(
      canFilter && profile.regions.name.length > 0 && "regions",
      canFilter && profile.labels.key.length > 0 && "labels",
    ),
    sort: text,
    detail: oneOf("calls"),
    selected: {
      write: (func) => (func < 0 ? "" : pathKey(profile, [func])),
      read: (given) => findFunction(profile, given),
    },
    pan: {
      write: ({ start, end }) => `${start}_${end}`,
      read: (given) => {
        const [start, end] = given.split("_").map(Number);
        return start >= 0 && start < end && end <= 1 ? { start, end } : null;
      },
    },
    zoom: box,
    cursor: box,
  };
}

/**
 * @param {Store} store
 * @returns {[Name, Field<unknown>][]}
 */
function fieldList(store) {
  return /** @type {[Name, Field<unknown>][]} */ (Object.entries(fields(store)));
}

/**
 * @param {Field<unknown>} field
 * @param {unknown} value
 * @returns {string | null}
 */
function spell(field, value) {
  return value === null || value === undefined ? null : field.write(value);
}

/**
 * @param {Store} store
 * @returns {URLSearchParams} What differs from the view with which the page opens.
 */
export function writeAddress(store) {
  const initial = initialView(store.profile);
  const address = new URLSearchParams();
  for (const [name, field] of fieldList(store)) {
    const spelled = spell(field, store.state[name]);
    if (spelled !== null && spelled !== spell(field, initial[name])) address.set(name, spelled);
  }
  return address;
}

/**
 * Sets the state, but tells no watcher.
 * @param {Store} store
 * @param {URLSearchParams} address
 */
export function readAddress(store, address) {
  const initial = initialView(store.profile);
  for (const [name, field] of fieldList(store)) {
    const given = address.get(name);
    const value = (given === null ? null : field.read(given)) ?? initial[name];
    // An equal value in a new object would have the sums made again.
    if (spell(field, value) !== spell(field, store.state[name])) Object.assign(store.state, { [name]: value });
  }
}
