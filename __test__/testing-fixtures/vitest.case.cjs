// vitest cannot be required, so CommonJS tests use its globals.
require('./suite.cjs')(globalThis, require('hookwall'), require('hookwall/testing'));
