-- Acts as a user in the open buffer, and writes what they saw to $REPORT as JSON.
local seen = {}

local function await(what, holds)
  assert(vim.wait(60000, holds, 10), 'timed out waiting for ' .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n') .. '\n'
end

local function is_working()
  return vim.startswith(vim.g.carvit or '', 'Fix with guarded AI')
end

local function drive()
  await('a diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
  local first = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  vim.ui.select = function(items, _, choose)
    choose(vim.iter(items):find(function(item) return item.action.title == 'Fix with guarded AI…' end))
  end
  vim.lsp.buf.code_action()

  if vim.env.TYPE_WHEN then
    await('the request to the model', function() return vim.uv.fs_stat(vim.env.TYPE_WHEN) ~= nil end)
    vim.cmd('normal! Go# typed')
    vim.fn.writefile({}, vim.env.TYPE_WHEN .. '.done')
  end
  await('the outcome', function() return vim.g.carvit ~= 'idle' and not is_working() end)

  seen.state, seen.text, seen.notes = vim.g.carvit, text(), {}
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.source == 'carvit-guard' then
      table.insert(seen.notes, { line = diagnostic.lnum + 1, message = diagnostic.message })
    end
  end
  vim.cmd('silent undo')
  seen.undone = text()
end

local ok, failure = pcall(drive)
seen.failure = not ok and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.REPORT)
vim.cmd('qall!')
