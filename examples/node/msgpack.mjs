// As much of MessagePack as the protocol uses, so that the example needs no package.

export function encode(value) {
  if (value === null || value === undefined) return Buffer.from([0xc0]);
  if (typeof value === "boolean") return Buffer.from([value ? 0xc3 : 0xc2]);
  if (typeof value === "number") {
    if (Number.isInteger(value) && value >= 0 && value < 128) return Buffer.from([value]);
    if (Number.isInteger(value) && value >= 0 && value < 2 ** 32) return head(0xce, value);
    const bytes = Buffer.alloc(9, 0xcb);
    bytes.writeDoubleBE(value, 1);
    return bytes;
  }
  if (typeof value === "string") {
    return Buffer.concat([head(0xdb, Buffer.byteLength(value)), Buffer.from(value)]);
  }
  if (Array.isArray(value)) return Buffer.concat([head(0xdd, value.length), ...value.map(encode)]);
  const entries = Object.entries(value);
  return Buffer.concat([head(0xdf, entries.length), ...entries.flat().map(encode)]);
}

function head(tag, number) {
  const bytes = Buffer.alloc(5, tag);
  bytes.writeUInt32BE(number, 1);
  return bytes;
}

export function decode(bytes) {
  let at = 0;
  const take = (size) => bytes.subarray(at, (at += size));
  const uint = (size) => (size < 8 ? take(size).readUIntBE(0, size) : Number(take(8).readBigUInt64BE()));
  const int = (size) => (size < 8 ? take(size).readIntBE(0, size) : Number(take(8).readBigInt64BE()));
  const list = (length) => Array.from({ length }, next);
  const map = (length) => Object.fromEntries(Array.from({ length }, () => [next(), next()]));

  function next() {
    const tag = uint(1);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag - 0x80);
    if (tag < 0xa0) return list(tag - 0x90);
    if (tag < 0xc0) return take(tag - 0xa0).toString();
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xc4 && tag <= 0xc6) return take(uint(1 << (tag - 0xc4)));
    if (tag === 0xca) return take(4).readFloatBE();
    if (tag === 0xcb) return take(8).readDoubleBE();
    if (tag >= 0xcc && tag <= 0xcf) return uint(1 << (tag - 0xcc));
    if (tag >= 0xd0 && tag <= 0xd3) return int(1 << (tag - 0xd0));
    if (tag >= 0xd9 && tag <= 0xdb) return take(uint(1 << (tag - 0xd9))).toString();
    if (tag === 0xdc || tag === 0xdd) return list(uint(2 << (tag - 0xdc)));
    if (tag === 0xde || tag === 0xdf) return map(uint(2 << (tag - 0xde)));
    throw new Error(`unexpected MessagePack tag ${tag}`);
  }
  return next();
}
