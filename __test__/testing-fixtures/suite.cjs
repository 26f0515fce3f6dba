// The same tests for each runner and module system. Those under "fails" are meant to, so that their messages can be read.
module.exports = ({ test, expect }, { createGuard, protectSecrets }, { matchers, preToolUse, runHooks }) => {
  expect.extend(matchers);
  const bash = (command) => preToolUse('Bash', { command });

  test('passes: a hook, a verdict and a hooks option', async () => {
    const guard = createGuard();
    expect(await protectSecrets()(bash('cat .env'))).toDeny('secret.read');
    expect(await guard.check('Bash', { command: 'git push --force' }, { cwd: '/made-up' })).toAsk(/force-push/);
    await expect(runHooks(guard.hooks, bash('ls'))).resolves.toPass();
    expect(await protectSecrets()(bash('ls'))).not.toDeny();
  });

  test('fails: a denied call', async () => {
    expect(await protectSecrets()(bash('cat .env'))).toPass();
  });

  test('fails: a decision at the top level', () => {
    expect({ permissionDecision: 'deny' }).not.toAsk();
  });
};
