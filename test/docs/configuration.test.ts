import { expect, it, onTestFinished, vi } from 'vitest';
import { lint } from '../support/lint.js';
import { page } from './pages.js';

it('debug prints what its section shows', () => {
  const { blocks } = page('configuration');
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  lint(blocks('`debug`')[0], { filename: 'src/orders.js', settings: { debug: true } });
  expect(write.mock.calls.map(([line]) => line).join('')).toBe(blocks('`debug`', 'text')[0]);
});
