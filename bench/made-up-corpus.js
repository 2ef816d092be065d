// Writes a corpus of made-up packages, five versions each on three systems, with a record of about 4 KB a row.
//
//   node made-up-corpus.js DIR ROWS
'use strict'

const fs = require('node:fs')
const path = require('node:path')

const SYSTEMS = Object.entries({ linux: 'linux-x64', macos: 'darwin-arm64', windows: 'win32-x64' })
const NEEDS = Object.entries({
  '(nothing)': null,
  network: { network: true },
  'write.project': { write: { project: true } },
  'write.deps + network': { write: { deps: true }, network: true },
})
const at = '2026-01-31T12:00:00.000Z'
const [dir, rows] = process.argv.slice(2)

const cells = Array.from({ length: 12 }, (_, cost) => ({
  state: 'write.deps + read.project', cost, pass: cost === 11, rc: 0, ms: 1200, log: 'a line of the log\n'.repeat(10),
}))
const queue = []
for (let n = 0; n < Number(rows); n++) {
  const [os, platform] = SYSTEMS[n % SYSTEMS.length]
  const [state, grant] = NEEDS[(n % 7) % NEEDS.length]
  const known = { pkg: `package-${Math.floor(n / 15)}`, version: `${Math.floor(n / 3) % 5}.1.0`, verdict: 'MINIMUM' }
  const place = path.join(dir, 'records/runs', platform, known.pkg, known.version)
  fs.mkdirSync(place, { recursive: true })
  const record = { ...known, state, grant, cells, provenance: { platform, at } }
  fs.writeFileSync(path.join(place, 'results.json'), JSON.stringify(record, null, 2))
  queue.push(`${JSON.stringify({ ...known, os, status: 'done', run: 'run-0123456789ab', at })}\n`)
}
fs.writeFileSync(path.join(dir, 'queue.ndjson'), queue.join(''))
