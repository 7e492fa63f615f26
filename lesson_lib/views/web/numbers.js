// Numbers as people type them, in a cell of a figure or in a guess. Nothing else reads typed numbers.

export const MOST_CHARACTERS = 30;

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;
const INFINITY = /^[+-]?(inf|infinity|∞)$/;
const IN_THOUSANDS = /^[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$/; // 25,088 or 1 000 000
const ONE_COMMA = /^[+-]?[1-9]\d{0,2},\d{3}$/; // 1,125 is a decimal in much of the world

/**
 * The value of a whole number, a decimal, a fraction, an infinity or NaN.
 * Any other text throws an Error, whose message is for the learner.
 */
export function readNumber(typed) {
  const [value, other] = possibleValues(typed);
  if (other !== undefined) {
    throw new Error(`“${typed.trim()}” could mean ${value} or ${other}. Type one of those.`);
  }
  return value;
}

/** The same, as a list. It has two values for text such as 1,125: first 1125, and then 1.125. */
export function possibleValues(typed) {
  const text = tidy(typed);
  if (text.length > MOST_CHARACTERS) {
    throw new Error(`That is too long for a number. Use up to ${MOST_CHARACTERS} characters.`);
  }
  if (text === "nan") return [Number.NaN];
  if (INFINITY.test(text)) return [text.startsWith("-") ? -Infinity : Infinity];
  if (ONE_COMMA.test(text)) return [Number(text.replace(",", "")), Number(text.replace(",", "."))];

  const [top, bottom = 1, ...extra] = text.split("/").map(readDecimal);
  if (Number.isNaN(top) || Number.isNaN(bottom) || extra.length > 0) {
    throw new Error(`“${typed.trim()}” is not a number. Type one like 3, -0.5 or 1/4.`);
  }
  if (bottom === 0) throw new Error(`“${typed.trim()}” divides by zero. Type another number.`);
  if (!Number.isFinite(top / bottom)) {
    throw new Error(`“${typed.trim()}” is too large. Stay below 1e308, or type inf.`);
  }
  return [top / bottom];
}

/** One spelling for each digit, sign and space. */
function tidy(typed) {
  return typed
    .replace(/[¼-¾⅐-⅞⁰¹²³⁴-⁹]/g, " $&") // or the next step would make 1½ into 11/2, and 2² into 22
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16) // Arabic and Persian keyboards
    .replace(/[०-९০-৯]/g, (digit) => (digit.charCodeAt(0) % 16) - 6) // Hindi and Bengali keyboards
    .replace(/[−–—]/g, "-")
    .replaceAll("⁄", "/")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^([+-]) /, "$1");
}

/** NaN if the text is not a decimal. */
function readDecimal(spaced) {
  const text = spaced.trim();
  const plain = IN_THOUSANDS.test(text) ? text.replace(/[, ]/g, "") : text.replace(",", ".");
  return DECIMAL.test(plain) ? Number(plain) : Number.NaN;
}
