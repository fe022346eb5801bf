// The profile as report/export/page_data.cpp writes it. Tables are stored by column, and -1 stands for "none".

/**
 * @typedef {object} Functions
 * @property {string[]} name
 * @property {string[]} fullName Empty where it equals the name.
 * @property {number[]} module
 * @property {number[]} file
 * @property {number[]} line 0 if not known.
 * @property {number[]} origin One of `Origin`.
 */

/**
 * @typedef {object} Samples
 * @property {number[]} stack
 * @property {number[]} thread
 * @property {number[]} region
 * @property {number[]} time The start of the sample's slice, in microseconds since the run began.
 * @property {number[]} weight
 * @property {number[]} waiting 1 if the thread was blocked, 2 if it was ready to run.
 */

/**
 * @typedef {object} Lifetimes When each sample's blocks were live, in microseconds.
 * @property {"live-bytes" | "peak-bytes" | "growth-bytes"} metric
 * @property {number[]} born -1 if they are older than the profile.
 * @property {number[]} from
 * @property {number[]} until
 * @property {number[]} bytes
 * @property {number[]} stays 1 if their process never freed them.
 */

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {boolean} changed It was written after the run began.
 * @property {Record<number, string>} lines Only those near a sampled line.
 */

/**
 * @typedef {object} Base What a comparison is against.
 * @property {number[]} stack
 * @property {number[]} weight
 * @property {number} quantumBefore A weight in the base times this is its variance.
 * @property {number} quantumAfter The same for the profile itself.
 */

/**
 * @typedef {object} Profile
 * @property {string} title
 * @property {string} measure What the weights are, such as "CPU time".
 * @property {"nanoseconds" | "bytes" | "count"} unit
 * @property {number} duration Microseconds.
 * @property {number} slice Microseconds.
 * @property {string[]} summary
 * @property {string[]} warnings
 * @property {string[]} modules
 * @property {SourceFile[]} files
 * @property {Functions} functions
 * @property {{func: number[], file: number[], line: number[], inlined: number[]}} frames
 * @property {{parent: number[], frame: number[]}} stacks A parent comes before its children.
 * @property {{parent: number[], name: string[]}} regions A parent comes before its children.
 * @property {{name: string, detail: string, timed: boolean}[]} threads Time of no known thread has no known moment.
 * @property {Samples} samples
 * @property {{time: number[], bytes: number[]}} heap Live bytes, in order of time.
 * @property {Lifetimes | null} lifetimes For a metric of live blocks.
 * @property {Base | null} base
 */

export const Origin = { user: 0, library: 1, runtime: 2, marker: 3 };
export const originLabels = ["Your code", "Library", "Runtime", "Not attributed"];

/**
 * @param {Profile} profile
 * @param {number} func -1 for the root of all stacks.
 * @returns {string}
 */
export function functionName(profile, func) {
  return func < 0 ? "all" : profile.functions.name[func];
}

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {string}
 */
export function moduleName(profile, func) {
  return profile.modules[profile.functions.module[func]] ?? "";
}

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {string} Such as "main.rs:12", or empty.
 */
export function declaredAt(profile, func) {
  const file = profile.files[profile.functions.file[func]];
  const line = profile.functions.line[func];
  if (!file) return "";
  return baseName(file.path) + (line ? `:${line}` : "");
}

/**
 * @param {Profile} profile
 * @returns {{start: number, end: number}}
 */
export function wholeRun(profile) {
  return { start: 0, end: profile.duration };
}

/**
 * @param {string} path
 * @returns {string}
 */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
