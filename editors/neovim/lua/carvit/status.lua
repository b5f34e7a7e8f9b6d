-- The latest `carvit/status` of each server.
local M = {}

local latest = {}

--- Neovim gives JSON's null as vim.NIL, which is true in a condition.
local function without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

function M.record(client_id, status)
  status = without_nulls(status)
  latest[client_id] = status
  if status.verdict then
    require('carvit.history').add_verdict(status)
  elseif status.state == 'error' or status.state == 'unchanged' then
    require('carvit.history').add_message(status.message)
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'CarvitStatus', data = status, modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

function M.model(client_id)
  return latest[client_id].model
end

function M.summary(client_id)
  local status = latest[client_id] or { state = 'starting' }
  if status.attempt then
    return ('Carvit: %s, attempt %d/%d'):format(status.model.name, status.attempt.number, status.attempt.limit)
  end
  local code = status.verdict and status.verdict.code
  return 'Carvit: ' .. (code and code .. ' ' or '') .. status.state
end

return M
