// Loaded into npm and Yarn while they fetch, to close what their flags for "no scripts" leave open.
// docs/package-managers.md lists those ways. mk/npm.mk builds this file into Stockade.
import children from 'node:child_process'
import fs from 'node:fs'

// fetch.c knows this status.
const REFUSED = 86

const { spawn } = children
/** @param {[string, string[], children.SpawnOptions]} call @returns {children.ChildProcess} */
function restrainedSpawn(...call) {
  const env = call[2]?.env ?? {}
  // Yarn 4 is about to pack a repository, with that repository's own Yarn, plugins and scripts.
  if (env.BERRY_BIN_FOLDER) process.exit(REFUSED)
  // A lifecycle script; or a second npm in a repository's clone, which would obey the clone's .npmrc.
  if (env.npm_lifecycle_event || env._PACOTE_NO_PREPARE_) return spawn('/bin/true', [], call[2])
  return spawn(...call)
}

const { mkdir } = fs
/** @param {Parameters<typeof mkdir>} call @returns {void} */
function restrainedMkdir(...call) {
  // Yarn 1 is about to install in a repository's clone, with the clone's settings.
  if (/\.[0-9a-f]{40}\.prepare$/.test(String(call[0]))) process.exit(REFUSED)
  mkdir(...call)
}

Object.assign(children, { spawn: restrainedSpawn })
Object.assign(fs, { mkdir: restrainedMkdir })
