if vim.g.loaded_carvit or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_carvit = true

local subcommands = { cancel = 'cancel', fix = 'fix_all', receipt = 'receipt', repair = 'repair', verdicts = 'verdicts' }

vim.api.nvim_create_user_command('Carvit', function(command)
  local name = subcommands[command.fargs[1] or 'verdicts']
  if name then
    require('carvit')[name]()
  else
    require('carvit.messages').show('Use :Carvit verdicts, receipt, fix, repair or cancel.', true)
  end
end, {
  nargs = '?',
  desc = 'List recent verdicts, show a receipt, fix or repair the buffer, or cancel a fix',
  complete = function(typed)
    local names = vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, vim.tbl_keys(subcommands))
    return vim.fn.sort(names)
  end,
})

local group = vim.api.nvim_create_augroup('carvit', {})

vim.api.nvim_create_autocmd('BufWritePre', {
  group = group,
  desc = 'Guarded formatting, if carvit_on_save is set',
  callback = function(event)
    local wanted = vim.F.if_nil(vim.b[event.buf].carvit_on_save, vim.g.carvit_on_save)
    if wanted and wanted ~= 0 then
      require('carvit').format(event.buf)
    end
  end,
})
