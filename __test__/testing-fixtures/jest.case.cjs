require('./suite.cjs')(require('@jest/globals'), require('hookwall'), require('hookwall/testing'));
