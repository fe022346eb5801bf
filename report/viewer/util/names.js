// The end of a qualified name says most, so it is the start that gives way when there is little room.

/**
 * @param {string} name
 * @returns {{starts: number[], end: number}} Where the components after the first begin, and where the last one ends.
 * What follows is a note, such as Lean's "[at f #0]". Closures stay with the function that they are in.
 */
function components(name) {
  /** @type {number[]} */
  const starts = [];
  if (name.includes("+0x")) return { starts, end: name.length };
  let nesting = 0;
  for (const { 0: token, index } of name.matchAll(/[<([«]|(?<!-)>|[)\]»]|::(?=[\p{L}_~])|\.(?=\p{L})| (?=\[)/gu)) {
    if ("<([«".includes(token)) nesting++;
    else if (">)]»".includes(token)) nesting--;
    else if (nesting === 0 && token === " ") return { starts, end: index };
    else if (nesting === 0) starts.push(index + token.length);
  }
  return { starts, end: name.length };
}

/**
 * @param {string} name
 * @returns {[scope: string, own: string]}
 */
export function splitScope(name) {
  const start = components(name).starts.at(-1) ?? 0;
  return [name.slice(0, start), name.slice(start)];
}

/**
 * @param {string} name
 * @returns {string[]} From the whole name down to its last component: `<a::T as b::Eq>::eq`, `T::eq`, `eq`.
 */
export function shorterForms(name) {
  const plain = name.replace(/<(?:impl .* for )?(?:\w+::)*([^<> ]+)(?:<[^ ]*>)?(?: as .*)?>(?=::)/, (all, type, at) =>
    at === 0 || name[at - 1] === ":" ? type : all,
  );
  const { starts, end } = components(plain);
  const [two, one] = [starts.at(-2) ?? 0, starts.at(-1) ?? 0];
  return [...new Set([name, plain.slice(two), plain.slice(two, end), plain.slice(one, end)])];
}
