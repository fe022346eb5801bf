// The profrt-report line that gives the figures of the view.

import { wasGiven } from "./profile.js";
import { timeArgument } from "./times.js";
/** @import { Command } from "./load.js" */
/** @import { Profile } from "./profile.js" */
/** @import { State } from "./store.js" */

/**
 * @param {Profile} profile
 * @param {State} state
 * @returns {Command["options"]} A comparison's command has its own.
 */
function rangeOptions(profile, { range }) {
  const { span, origin, isCut } = profile;
  const { start, end } = range ?? span;
  /** @type {Command["options"]} */
  const options = [];
  if (profile.base) return options;
  // A folder that is still being written has other ends by the time the command runs.
  if (start > 0 || origin !== null) options.push(["--from", timeArgument(profile, start)]);
  if (end < span.end || isCut || origin !== null) options.push(["--to", timeArgument(profile, end)]);
  return options;
}

/**
 * @param {Profile} profile
 * @param {State} state
 * @returns {Command["options"]} Those that select what the view does.
 */
function viewOptions(profile, state) {
  const options = rangeOptions(profile, state);
  if (state.region !== null) options.push([wasGiven(profile, "--region") ? "--within" : "--region", state.region]);
  if (state.outside) options.push(["--no-region"]);
  for (const [key, value] of state.labels)
    options.push(value === null ? ["--no-label", key] : ["--label", `${key}=${value}`]);
  if (state.activity !== "all") options.push(["--state", state.activity]);

  // Which threads count as idle depends on the other filters.
  const isNarrowed =
    state.range || state.region !== null || state.outside || state.labels.length > 0 || state.activity !== "all";
  const allThreads = profile.lacksIdleThreads && isNarrowed ? profile.threads.map(({ tid }) => tid) : [];
  for (const tid of state.threads ?? new Set(allThreads)) options.push(["--thread", String(tid)]);
  if (profile.metric === "wall" && isNarrowed && !profile.lacksIdleThreads) options.push(["--idle-threads"]);

  if (state.focus !== null) options.push(["--root", state.focus]);
  if (state.frames !== "all") options.push([state.frames === "user" ? "--just-my-code" : "--no-inlined"]);
  if (state.table === "regions") options.push(["--by", "region"]);
  if (state.table === "labels") for (const key of new Set(profile.labels.key)) options.push(["--by", `label:${key}`]);
  return options;
}

/**
 * @param {Command["options"][number]} option
 * @returns {string} An option of the view takes the place of the page's own ones that have the same key.
 */
function overrideKey([name, value = ""]) {
  if (name === "--label") return `${name} ${value.split("=")[0]}`;
  return name === "--thread" || name === "--state" ? name : `${name} ${value}`;
}

/**
 * @param {string} word
 * @returns {string} As a POSIX shell reads it back.
 */
function quote(word) {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {Profile} profile
 * @param {Command} command
 * @param {State} state
 * @returns {string}
 */
export function commandLine(profile, command, state) {
  const own = viewOptions(profile, state);
  const overridden = new Set(own.map(overrideKey));
  const options = [...command.options.filter((option) => !overridden.has(overrideKey(option))), ...own];
  const words = options.flatMap(([name, value]) => {
    if (value === undefined) return [name];
    return value.startsWith("-") ? [`${name}=${value}`] : [name, value];
  });
  return [...command.words, "--metric", profile.metric, ...words].map(quote).join(" ");
}
