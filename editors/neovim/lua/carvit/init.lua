-- The functions that :help carvit documents.
local M = {}

local function client_of(buffer)
  return vim.lsp.get_clients({ name = 'carvit', bufnr = buffer })[1]
end

local function execute(command)
  local client = client_of(0)
  if not client then
    return require('carvit.messages').show('Not attached to this buffer. See :checkhealth carvit.', true)
  end
  client:exec_cmd({ title = command, command = command, arguments = { { uri = vim.uri_from_bufnr(0) } } })
end

--- The state of the current buffer's server, escaped for 'statusline'. Empty if none is attached.
---@return string
function M.statusline()
  local client = client_of(0)
  return client and (require('carvit.status').summary(client.id):gsub('%%', '%%%%')) or ''
end

--- Formats with Carvit alone, and waits for it.
---@param buffer? integer
function M.format(buffer)
  buffer = buffer or 0
  local client = client_of(buffer)
  if client and vim.bo[buffer].modifiable then
    vim.lsp.buf.format({ bufnr = buffer, id = client.id, timeout_ms = vim.g.carvit_wait_ms or 1000 })
  end
end

function M.fix_all()
  execute('carvit.fixAll')
end

function M.repair()
  execute('carvit.repair')
end

function M.receipt()
  require('carvit.history').open_receipt(vim.uri_from_bufnr(0))
end

function M.cancel()
  execute('carvit.cancel')
end

function M.verdicts()
  require('carvit.history').open()
end

return M
