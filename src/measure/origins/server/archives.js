// Writes tar and zip archives. The server can start no program, and Node has neither format.
'use strict'

const zlib = require('node:zlib')

/** @typedef {{name: string, bytes: Buffer}} Member A name that ends in "/" is a directory. */

/** @param {Member} member */
function modeOf({ name, bytes }) {
  if (name.endsWith('/')) return 0o40755
  return bytes.toString('latin1', 0, 2) === '#!' || bytes.toString('latin1', 0, 4) === '\x7fELF' ? 0o100755 : 0o100644
}

/** Puts each directory before its first member. @param {Member[]} members @returns {Member[]} */
function withDirectories(members) {
  const all = new Map()
  for (const { name, bytes } of members) {
    for (const slash of name.matchAll(/\//g)) all.set(name.slice(0, slash.index + 1), Buffer.alloc(0))
    all.set(name, bytes)
  }
  return [...all].map(([name, bytes]) => ({ name, bytes }))
}

/** @param {Member} member */
function tarHeader(member) {
  const header = Buffer.alloc(512)
  const cut = member.name.length > 100 ? member.name.indexOf('/', member.name.length - 101) : -1
  if (member.name.length - cut > 101 || cut > 155) throw new Error(`${member.name} is too long for a tar archive`)
  const octal = (/** @type {number} */ value, /** @type {number} */ digits) => `${value.toString(8).padStart(digits, '0')}\0`
  header.write(member.name.slice(cut + 1))
  const numbers = [octal(modeOf(member) & 0o777, 7), octal(0, 7), octal(0, 7), octal(member.bytes.length, 11), octal(1e9, 11)]
  header.write(`${numbers.join('')}        ${member.name.endsWith('/') ? 5 : 0}`, 100)
  header.write('ustar\x0000', 257)
  header.write(member.name.slice(0, Math.max(cut, 0)), 345)
  header.write(octal(header.reduce((sum, byte) => sum + byte), 6), 148)
  return header
}

/** @param {Member[]} members */
function tar(members) {
  const blocks = withDirectories(members).flatMap((member) => [tarHeader(member), member.bytes, Buffer.alloc(-member.bytes.length & 511)])
  return Buffer.concat([...blocks, Buffer.alloc(1024)])
}

/** Little-endian numbers. @param {string} sizes a digit for each @param {number[]} values */
function pack(sizes, ...values) {
  return Buffer.concat(
    values.map((value, i) => {
      const field = Buffer.alloc(Number(sizes[i]))
      field.writeUIntLE(value, 0, field.length)
      return field
    }),
  )
}

/** @param {Member[]} members */
function zip(members) {
  const [DEFLATED, UNIX, NEW_YEAR_2001] = [8, 0x314, 0x2a21]
  const files = []
  const directory = []
  let offset = 0
  for (const member of withDirectories(members)) {
    // A gzip stream holds what a member needs: ten bytes, the deflated data, its CRC and its length.
    const gzip = zlib.gzipSync(member.bytes)
    const [name, data, crc] = [Buffer.from(member.name), gzip.subarray(10, -8), gzip.readUInt32LE(gzip.length - 8)]
    const common = pack('2222244422', 20, 0, DEFLATED, 0, NEW_YEAR_2001, crc, data.length, member.bytes.length, name.length, 0)
    const file = Buffer.concat([pack('4', 0x04034b50), common, name, data])
    directory.push(Buffer.concat([pack('42', 0x02014b50, UNIX), common, pack('222224', 0, 0, 0, 0, modeOf(member), offset), name]))
    files.push(file)
    offset += file.length
  }
  const listing = Buffer.concat(directory)
  return Buffer.concat([...files, listing, pack('42222442', 0x06054b50, 0, 0, files.length, files.length, listing.length, offset, 0)])
}

module.exports = { tar, zip }
