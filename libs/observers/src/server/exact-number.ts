/** A server's digits as a number or a bigint if that loses nothing, and otherwise as they are. */
export function exactNumber(digits: string): number | bigint | string {
  const trimmed = digits.includes('.') ? digits.replace(/\.?0*$/, '') : digits;
  if (/^-?\d+$/.test(trimmed)) return BigInt(trimmed);
  // A double tells apart all decimals of up to 15 digits.
  const significant = /^-?(\d+)\.(\d{1,300})$/.exec(trimmed)?.slice(1).join('').replace(/^0+/, '');
  return significant && significant.length <= 15 ? Number(trimmed) : trimmed;
}
