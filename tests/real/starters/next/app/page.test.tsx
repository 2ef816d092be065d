import { renderToString } from 'react-dom/server'
import { expect, test } from 'vitest'
import Home from './page'

test('the page greets', () => {
  expect(renderToString(<Home />)).toContain('Hello')
})
