// Find where two texts differ. A range is [start, end] in a string.
const WORDS = /[\p{L}\p{M}\p{N}]+|./gsu;
const CHARACTERS = /./gsu;
// Two long texts are marked from their first difference to their last, since comparing them fully would be slow.
const MOST_COMPARISONS = 1_000_000;

// The stretches that differ, each as {old: range in `a`, new: range in `b`}. `pieces` cuts a text into its units.
function compare(a, b, pieces) {
  const [left, right] = [a, b].map((text) => text.match(pieces) ?? []);
  let start = 0;
  while (start < left.length && left[start] === right[start]) start++;
  while (Math.min(left.length, right.length) > start && left.at(-1) === right.at(-1)) left.pop(), right.pop();
  const offset = left.splice(0, start).join("").length;
  right.splice(0, start);
  if (left.length * right.length > MOST_COMPARISONS) {
    return [{ old: [offset, offset + left.join("").length], new: [offset, offset + right.join("").length] }];
  }

  // shared[i][j] is the length of the longest common subsequence of the pieces from i and from j on.
  const shared = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      shared[i][j] = left[i] === right[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const edits = [];
  let [i, j, inA, inB, edit] = [0, 0, offset, offset, null];
  while (i < left.length || j < right.length) {
    if (left[i] === right[j]) {
      [inA, inB, edit] = [inA + left[i++].length, inB + right[j++].length, null];
      continue;
    }
    if (!edit) edits.push((edit = { old: [inA, inA], new: [inB, inB] }));
    const removes = j === right.length || (i < left.length && shared[i + 1][j] >= shared[i][j + 1]);
    if (removes) edit.old[1] = inA += left[i++].length;
    else edit.new[1] = inB += right[j++].length;
  }
  return edits;
}

const rangesThatDiffer = (text, other, pieces) => compare(text, other, pieces).map((edit) => edit.old);

// For the stem and then each option of a card, the words that the other card lacks. The options' order does not count.
function markDifferences(card, other) {
  const unmatched = (other.options ?? []).filter((text) => !card.options?.includes(text));
  const length = (ranges) => ranges.reduce((sum, [start, end]) => sum + end - start, 0);
  const markOption = (text) =>
    other.options?.includes(text)
      ? []
      : ["", ...unmatched].map((rival) => rangesThatDiffer(text, rival, WORDS)).sort((a, b) => length(a) - length(b))[0];
  return [rangesThatDiffer(card.question, other.question ?? "", WORDS), ...(card.options ?? []).map(markOption)];
}

// For the stem and then each option of a card on its own: the letters that its repairs change, and repeated options.
function markFaults(card) {
  const options = card.options ?? [];
  return [card.question, ...options].map((text, at) => {
    if (at && !card.repairs && options.indexOf(text) !== options.lastIndexOf(text)) return [[0, text.length]];
    return [...text.matchAll(/\p{L}+/gu)].flatMap(({ 0: word, index }) => {
      const repair = card.repairs?.find(({ field, before }) => !field && before === word);
      return repair ? rangesThatDiffer(word, repair.after, CHARACTERS).map((range) => range.map((end) => index + end)) : [];
    });
  });
}
