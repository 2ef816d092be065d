// Loaded into `MANAGER --version`: each Node on the way to the manager says what it ran, and the innermost says it
// first. mk/lifecycle.mk builds this file into Stockade.
import fs from 'node:fs'
import { isMainThread } from 'node:worker_threads'

if (isMainThread) {
  process.on('exit', () => {
    fs.writeSync(1, `\nnpm_execpath=${process.argv[1]}\nNODE=${process.execPath}\nNODE_VERSION=${process.version}\n`)
  })
}
