// Loaded into each Node of a jail that cannot serve one file in place of another. mk/managers.mk builds this file into
// Stockade. To open such a file then opens its copy, and to move or link one that may only be read copies it.
// It guards nothing: the jail keeps the real one closed. A package may start an old Node, so the syntax is that of Node 10.
'use strict'

const fs = require('fs')
const { basename, dirname, join, resolve } = require('path')
const { fileURLToPath } = require('url')
const { copyFileSync, lstatSync, readFileSync, unlinkSync } = fs

/** @param {string} name */
function readTable(name) {
  /** @type {Map<string, string>} */
  const table = new Map()
  const words = readFileSync(join(__dirname, name), 'utf8').split('\0')
  for (let at = 0; at + 1 < words.length; at += 2) table.set(words[at] || '', words[at + 1] || '')
  return table
}

const copies = readTable('paths')
const names = new Set([...copies.keys()].map((path) => basename(path)))
const { native: realpath } = fs.realpathSync

/**
 * A dotfile is often a link. No other name costs a look at the disk, unless a copy has it.
 * @param {unknown} file
 */
function copyOf(file) {
  try {
    const path = file instanceof URL ? fileURLToPath(file) : Buffer.isBuffer(file) ? file.toString() : file
    if (typeof path !== 'string' || !(names.has(basename(path)) || basename(path).startsWith('.'))) return file
    return copies.get(resolve(path)) || copies.get(realpath(path)) || file
  } catch {
    return file
  }
}

/**
 * @param {Record<string, any>} holder
 * @param {string} name
 */
function lead(holder, name) {
  holder[name] = new Proxy(holder[name], {
    apply: (real, self, [file, ...rest]) => Reflect.apply(real, self, [copyOf(file), ...rest]),
  })
}

for (const name of ['open', 'readFile', 'writeFile', 'appendFile', 'copyFile']) {
  lead(fs, name)
  lead(fs, `${name}Sync`)
  lead(fs.promises, name)
}

/** @type {Map<string, string> | undefined} */
let rules

/**
 * The narrowest rule decides. To try the move instead would put a denial in the report.
 * @param {fs.PathLike} file
 */
function isOnlyRead(file) {
  try {
    rules = rules || readTable('rules')
    if (!rules.size || !lstatSync(file).isFile()) return false
    let path = realpath(file)
    while (!rules.has(path) && path !== '/') path = dirname(path)
    return rules.get(path) !== 'write'
  } catch {
    return false
  }
}

/**
 * @param {'link' | 'rename'} name
 * @param {fs.PathLike} from
 * @param {fs.PathLike} to
 */
function copyInstead(name, from, to) {
  fs.accessSync(from, fs.constants.R_OK)
  if (name === 'rename' && fs.existsSync(to)) unlinkSync(to)
  copyFileSync(from, to, fs.constants.COPYFILE_EXCL)
}

/**
 * @param {Record<string, any>} holder
 * @param {string} key
 * @param {(from: fs.PathLike, to: fs.PathLike, done: (error: unknown) => void) => unknown} instead
 */
function divert(holder, key, instead) {
  holder[key] = new Proxy(holder[key], {
    apply: (real, self, words) => Reflect.apply(isOnlyRead(words[0]) ? instead : real, self, words),
  })
}

for (const name of /** @type {const} */ (['link', 'rename'])) {
  /** @type {(from: fs.PathLike, to: fs.PathLike) => Promise<void>} */
  const later = async (from, to) => copyInstead(name, from, to)
  divert(fs, `${name}Sync`, (from, to) => copyInstead(name, from, to))
  divert(fs, name, (from, to, done) => void later(from, to).then(() => done(null), done))
  divert(fs.promises, name, later)
}
