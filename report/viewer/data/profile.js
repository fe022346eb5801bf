// One metric of a run, as load.js reads it from what report/write/html/page_data.cpp writes. Tables are stored by
// column, -1 stands for "none", and times are nanoseconds since the run began.

/** @import { Command } from "./load.js" */

/** @typedef {{start: number, end: number}} Span The end is not part of it. */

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
 * @typedef {object} Samples In order of time.
 * @property {Int32Array} stack
 * @property {Int32Array} thread
 * @property {Int32Array} region
 * @property {Int32Array} labels
 * @property {Float64Array} slice The number of its slice of time.
 * @property {Float64Array} weight
 * @property {Int32Array} state One of `ThreadState`.
 * @property {Int32Array} finding The number, from 1, of the finding whose evidence it is.
 */

/**
 * @typedef {object} Lifetimes When each sample's blocks were live.
 * @property {Float64Array} born -1 if they are older than the profile.
 * @property {Float64Array} from
 * @property {Float64Array} until
 * @property {Float64Array} bytes
 * @property {Float64Array} stays 1 if their process never freed them.
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} function
 * @property {string} file
 * @property {[first: number, last: number] | null} lines
 * @property {number} weight
 * @property {string} cause
 * @property {string} evidence
 * @property {string} remedy
 */

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {boolean} changed It was written after the run began.
 * @property {Record<number, string>} lines Only those near a sampled line.
 */

/**
 * @typedef {object} Base What a comparison is against.
 * @property {Int32Array} stack
 * @property {Float64Array} weight
 * @property {number} quantumBefore A weight in the base times this is its variance.
 * @property {number} quantumAfter The same for the profile itself.
 */

/**
 * @typedef {object} Profile
 * @property {string} title
 * @property {string} metric As --metric names it.
 * @property {string} measure What the weights are, such as "CPU time".
 * @property {"nanoseconds" | "bytes" | "count"} unit
 * @property {Span} span The time that the page covers.
 * @property {boolean} isCut The span ends at --to, and not with the run.
 * @property {bigint | null} origin When the run began, since 1970. Null unless its times are times of day.
 * @property {number} slice Samples are summed over slices of time this long.
 * @property {boolean} lacksIdleThreads
 * @property {Command | null} command
 * @property {string[]} summary
 * @property {string[]} warnings
 * @property {Finding[]} findings
 * @property {string[]} modules
 * @property {SourceFile[]} files
 * @property {Functions} functions
 * @property {{func: Int32Array, file: Int32Array, line: Int32Array, inlined: Int32Array}} frames
 * @property {{parent: Int32Array, frame: Int32Array}} stacks A parent comes before its children.
 * @property {{parent: number[], name: string[]}} regions A parent comes before its children.
 * @property {{parent: number[], key: string[], value: string[]}} labels An entry has the labels of its parents too.
 * @property {{name: string, detail: string, tid: number}[]} threads Time of no known thread has the id 0.
 * @property {Samples} samples
 * @property {{time: Float64Array, bytes: Float64Array}} heap Live bytes, in order of time.
 * @property {Lifetimes | null} lifetimes For a metric of the heap.
 * @property {Base | null} base
 */

export const ThreadState = { running: 0, waiting: 1, ready: 2 };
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
 * @param {string} name
 * @returns {boolean} Whether the command that made the page had that option.
 */
export function wasGiven({ command }, name) {
  return command?.options.some((option) => option[0] === name) ?? false;
}

/**
 * @param {string} path
 * @returns {string}
 */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
