export default { test: { include: ['**/vitest.case.*'], globals: true } };
