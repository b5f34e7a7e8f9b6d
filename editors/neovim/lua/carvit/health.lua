-- :checkhealth carvit
local M = {}

local health = vim.health
local PATIENCE_MS = 15000

local function check_program()
  local command = vim.lsp.config.carvit.cmd
  if type(command) ~= 'table' then
    health.info('The server is started by a function.')
  elseif vim.fn.executable(command[1]) == 1 then
    health.ok('Server: ' .. vim.fn.exepath(command[1]))
  else
    health.error(command[1] .. ' is not on PATH.', {
      'In a clone of Carvit, run `pipx install .` or `uv tool install .`',
      "Or name the program: vim.lsp.config('carvit', { cmd = { '/path/to/carvit-lsp' } })",
    })
  end
end

local function check_model(client, buffer)
  local params = { command = 'carvit.listModels', arguments = { { uri = vim.uri_from_bufnr(buffer) } } }
  local answer = client:request_sync('workspace/executeCommand', params, PATIENCE_MS, buffer)
  if not answer or answer.err then
    local reason = answer and answer.err.message or 'The server did not answer.'
    return health.warn(reason, 'Only "Fix with guarded AI…" needs a model.')
  end
  local model = require('carvit.status').model(client.id)
  if model.state == 'ready' then
    health.ok('Model: ' .. model.name)
  else
    local advice = 'Install it, or set model.name. Installed: ' .. table.concat(answer.result, ', ')
    health.warn(('The model %s is not available.'):format(model.name), advice)
  end
end

local function check_neighbours(client, buffer)
  if #vim.lsp.get_clients({ name = 'ruff', bufnr = buffer }) == 0 then
    return
  end
  local is_doubled = vim.iter(vim.tbl_keys(client.attached_buffers)):any(function(attached)
    return vim.iter(vim.diagnostic.get(attached)):any(function(diagnostic)
      return diagnostic.source == 'carvit'
    end)
  end)
  if is_doubled then
    health.warn('Ruff is attached too, so findings are shown twice.', 'See :help carvit-ruff')
  else
    health.ok('Ruff is attached too, and no finding is shown twice.')
  end
end

function M.check()
  health.start('Set-up')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Carvit needs Neovim 0.11 or later.')
  end
  check_program()
  health.info('Formatting on save: ' .. ((vim.g.carvit_on_save or 0) ~= 0 and 'on' or 'off'))

  local clients = vim.lsp.get_clients({ name = 'carvit' })
  if #clients == 0 then
    health.warn('The server is not running.', "Call vim.lsp.enable('carvit'), and open a Python file.")
  end
  for _, client in ipairs(clients) do
    health.start(client.root_dir or 'Files outside a project')
    health.ok('Running version ' .. client.server_info.version)
    local buffer = next(client.attached_buffers)
    if buffer then
      check_model(client, buffer)
      check_neighbours(client, buffer)
    end
  end
end

return M
