-- Recent verdicts and messages, and the windows that show them.
local M = {}

local LIMIT = 50

--- Newest first. Each entry has its `message` and its `lines`.
local entries = {}

--- The latest of each file, in Markdown, by URI.
local receipts = {}

--- In a scratch buffer, where no modeline that the text quotes is read.
local function show(name, filetype, lines)
  if vim.fn.bufexists(name) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufnr(name), { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].modifiable = false
  vim.api.nvim_open_win(buffer, true, { split = 'below' })
  vim.bo[buffer].filetype = filetype
  vim.keymap.set('n', 'q', '<C-w>c', { buffer = buffer, desc = 'Close this window' })
end

local function add(message, details)
  if entries[1] and entries[1].message == message and #entries[1].lines == 1 then
    table.remove(entries, 1) -- The server says a job's outcome twice: as a message, then as a status.
  end
  local lines = vim.list_extend({ ('# %s %s'):format(os.date('%H:%M:%S'), message) }, details)
  table.insert(entries, 1, { message = message, lines = lines })
  entries[LIMIT + 1] = nil
end

local function judged(verdict, guard)
  return guard and ('%s by %s'):format(verdict, guard) or verdict
end

function M.add_message(message)
  add(message, {})
end

function M.add_verdict(status)
  local verdict = status.verdict
  local file = vim.fn.strtrans(vim.fn.fnamemodify(vim.uri_to_fname(verdict.uri), ':~:.'))
  local place = verdict.line and ('%s:%d'):format(file, verdict.line) or file
  local lines = { ('%s %s. %s'):format(place, judged(verdict.status, verdict.guard), verdict.note) }
  for number, attempt in ipairs(verdict.attempts) do
    local outcome = judged(attempt.verdict, attempt.guard)
    table.insert(lines, ('  %d. %s: %s. %s'):format(number, attempt.via, outcome, attempt.note))
  end
  if verdict.receipt then
    receipts[verdict.uri] = verdict.receipt
    table.insert(lines, '  :Carvit receipt, in that file, shows its latest runs.')
  end
  add(status.message, vim.list_extend(lines, vim.split(verdict.diff or '', '\r?\n', { trimempty = true })))
end

function M.open()
  local lines = {}
  for _, entry in ipairs(entries) do
    vim.list_extend(lines, entry.lines)
    table.insert(lines, '')
  end
  show('carvit://verdicts', 'diff', #lines > 0 and lines or { 'No verdicts yet.' })
end

function M.open_receipt(uri)
  if receipts[uri] then
    show('carvit://receipt', 'markdown', vim.split(receipts[uri], '\n', { trimempty = true }))
  else
    require('carvit.messages').show('This file has no receipt. See :help carvit-receipts.')
  end
end

return M
