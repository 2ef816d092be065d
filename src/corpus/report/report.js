/// <reference lib="dom" />
/* global document, location */
// Shows the lines of the table that have every word of the search. The page's fragment is a first search.
'use strict'

const search = /** @type {HTMLInputElement} */ (document.getElementById('search'))
const shown = /** @type {HTMLOutputElement} */ (document.getElementById('shown'))
const lines = Array.from(document.getElementsByTagName('tbody')[0].rows, (row) => ({
  row,
  // The evidence is left out: "network" should find the grants, not every cell that tried one.
  text: Array.from(row.cells, (cell) => cell.textContent).slice(0, -1).join(' ').toLowerCase(),
}))

function filter() {
  const words = search.value.toLowerCase().split(/\s+/)
  for (const { row, text } of lines) row.hidden = !words.every((word) => text.includes(word))
  shown.value = `${lines.filter(({ row }) => !row.hidden).length} of ${lines.length}`
}

search.addEventListener('input', filter)
search.value = new URLSearchParams(location.hash.slice(1)).get('q') ?? ''
filter()
