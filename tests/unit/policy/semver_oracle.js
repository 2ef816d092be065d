// Answers for semver_test.c, from npm's own `semver`. Each line of the file is VERSION, OTHER and RANGE, with
// tabs between; each line of the output is: valid version, valid range, satisfies, the same with prereleases, order.
'use strict'
const fs = require('node:fs')
const path = require('node:path')
const semver = require(path.resolve('.cache/tools/node_modules/npm-11/node_modules/semver'))

const lines = fs.readFileSync(process.argv[2], 'utf8').split('\n').slice(0, -1)
const answers = lines.map((line) => {
  const [version, other, range] = line.split('\t')
  const order = semver.valid(version) && semver.valid(other) ? semver.compare(version, other) : 0
  const facts = [semver.valid(version) !== null, semver.validRange(range) !== null, semver.satisfies(version, range)]
  // With that option, npm adds one to the end of a hyphen range, and rejects it if it was the largest number.
  const options = { includePrerelease: true }
  const within = semver.validRange(range, options) === null ? range.replaceAll('740991', '740990') : range
  facts.push(facts[1] && semver.satisfies(version, within, options))
  return `${facts.map(Number).join('')}${'<=>'[order + 1]}\n`
})
process.stdout.write(answers.join(''))
