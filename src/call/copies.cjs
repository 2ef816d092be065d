// Loaded into each Node of a jail that cannot serve one file in place of another. mk/managers.mk builds this file into
// Stockade. To open such a file then opens its copy. It guards nothing: the jail keeps the real one closed.
'use strict'

const fs = require('fs')
const { basename, join, resolve } = require('path')
const { fileURLToPath } = require('url')

/** @type {Map<string, string>} */
const copies = new Map()
const paths = fs.readFileSync(join(__dirname, 'paths'), 'utf8').split('\0')
for (let at = 0; at + 1 < paths.length; at += 2) copies.set(paths[at] ?? '', paths[at + 1] ?? '')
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
    return copies.get(resolve(path)) ?? copies.get(realpath(path)) ?? file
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
