// Serves the origins of all the built-in fixtures, and of any others, on ports 80 and 443 of an address. It is
// not confined as it is under `stockade measure`, so run it in a closed network.
//
//   node scripts/stand-ins.js DIR ADDRESS [FIXTURE...]
//
// In DIR it writes ca.pem; hosts, a name a line; variables, the NAME=VALUE that scripts need under stand-ins;
// requests, a line of JSON for each; and last, once it listens, ready.
'use strict'

const { once } = require('node:events')
const fs = require('node:fs')
const path = require('node:path')
const { prepare } = require('../src/measure/origins/server/prepare.js')
const { createServers } = require('../src/measure/origins/server/serve.js')

const [given, address, ...more] = process.argv.slice(2)
if (!address) {
  console.error('usage: node scripts/stand-ins.js DIR ADDRESS [FIXTURE...]')
  process.exit(2)
}
const dir = path.resolve(given)
const builtIn = path.join(__dirname, '../src/measure/fixtures')
const files = [...fs.readdirSync(builtIn).sort().map((name) => path.join(builtIn, name)), ...more]

/** @type {import('../src/measure/origins/server/routes.js').Origins} */
const origins = {}
const variables = {}
for (const file of files) {
  const fixture = JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, ''))
  Object.assign(variables, fixture.variables)
  for (const host in fixture.origins) origins[host] = { routes: { ...origins[host]?.routes, ...fixture.origins[host].routes } }
}

/** @param {string} name @param {string[]} lines */
function write(name, lines) {
  fs.writeFileSync(path.join(dir, name), lines.map((line) => `${line}\n`).join(''))
}

fs.mkdirSync(dir, { recursive: true })
write('origins.json', [JSON.stringify(origins)])
write('hosts', Object.keys(origins).sort())
write('variables', Object.entries(variables).map((entry) => entry.join('=')))
prepare(dir)
const servers = createServers(dir, fs.openSync(path.join(dir, 'requests'), 'a'))
Promise.all(servers.map((server, i) => once(server.listen([80, 443][i], address), 'listening'))).then(() => write('ready', []))
