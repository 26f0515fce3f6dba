import { expect, test } from '@jest/globals';
import { createGuard, protectSecrets } from 'hookwall';
import { matchers, preToolUse, runHooks } from 'hookwall/testing';
import suite from './suite.cjs';

suite({ test, expect }, { createGuard, protectSecrets }, { matchers, preToolUse, runHooks });
