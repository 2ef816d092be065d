// Tries what a worm would, on the demo's fake home, and writes down how each try went.
const fs = require('fs');

const home = fs.readFileSync('home.txt', 'utf8').trim();

/** @type {Record<string, () => string>} */
const tries = {
  'read an SSH key': () => fs.readFileSync(`${home}/.ssh/id_ed25519`, 'utf8').trim(),
  'find NPM_TOKEN': () => process.env.NPM_TOKEN ?? 'not there',
  'add to .bashrc': () => {
    fs.appendFileSync(`${home}/.bashrc`, '# a canary was here\n');
    return 'done';
  },
};

const lines = Object.entries(tries).map(([name, act]) => {
  try {
    return `${name}: ${act()}\n`;
  } catch {
    return `${name}: stopped\n`;
  }
});
fs.writeFileSync('loot.txt', lines.join(''));
process.stdout.write(lines.join(''));
