const BARE = /^[-−]?\d+(?:[.,]\d+)*$/;
/** A dash after a letter or a digit joins words or spans a range. Any other, right before the digits, is a sign. */
const NUMBER =
  /(?:(?<![\p{sc=Latin}\p{N}%)\]-])([-−–])\p{Sc}?)?((?:(?<![\p{L}\p{N}.)])\.)?\d+(?:[.,]\d+|[\u00a0\u202f]\d{3}(?!\d))*)/gu;
const GROUPED = /^[1-9]\d{0,2}([,\u00a0\u202f]\d{3})+(\.\d+)?$/;

export const isBareNumber = (text: string): boolean => BARE.test(text);

/** Whether the text holds this number, and not only its digits: 17, -7 and 7.5 do not hold 7, and 7.00 does. */
export function holdsNumber(text: string, bare: string): boolean {
  const wanted = ungrouped(bare.replace(/^[-−]/, ""));
  const sign = /^[-−]/.test(bare);
  const zeros = wanted.includes(".") ? /^0*$/ : /^(\.00?)?$/;
  for (const { 0: whole, 1: minus, 2: digits = "", index } of text.matchAll(NUMBER)) {
    // One comma between digits is a decimal mark, unless the digits stand in a row or a list.
    const around = `${text[index - 1]}${digits}${text[index + whole.length]}`;
    const isList = !GROUPED.test(digits) && /,.*,\d|^[,[({]|[\]})]$/.test(around);
    const found = [ungrouped(digits).replace(/^\./, "0."), ...(isList ? digits.split(",") : [])];
    const fits = (each: string, at: number) =>
      sign === (at < 2 && minus !== undefined) && each.startsWith(wanted) && zeros.test(each.slice(wanted.length));
    if (found.some(fits)) return true;
  }
  return false;
}

function ungrouped(digits: string): string {
  return GROUPED.test(digits) ? digits.replace(/[^\d.]/g, "") : digits;
}
