'use strict'

const { configs } = require('@eslint/js')
const globals = require('globals')

module.exports = [
  configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
]
