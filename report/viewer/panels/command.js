import { commandLine } from "../data/command.js";
import { byId } from "../util/dom.js";
/** @import { Store } from "../data/store.js" */

/**
 * "Copy as command". The line is also shown, since a browser may refuse the clipboard.
 * @param {Store} store
 */
export function connectCommand({ profile, state }) {
  const { command } = profile;
  byId("copy").hidden = command === null;
  if (command === null) return;
  byId("copy").addEventListener("click", () => {
    const line = commandLine(profile, command, state);
    const outcome = byId("copied");
    byId("command-line").textContent = line;
    outcome.textContent = "Press Ctrl+C to copy it.";
    /** @type {HTMLDialogElement} */ (byId("command")).showModal();
    getSelection()?.selectAllChildren(byId("command-line"));
    navigator.clipboard?.writeText(line).then(
      () => (outcome.textContent = "Copied."),
      () => {},
    );
  });
}
