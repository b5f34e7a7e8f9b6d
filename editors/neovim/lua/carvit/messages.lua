-- One-line messages. A wider one, or an error, would bring a prompt that swallows the next key typed.
local M = {}

local MORE = '… (:Carvit)'

function M.show(message, is_warning)
  local text = 'Carvit: ' .. message
  if vim.fn.strdisplaywidth(text) > vim.v.echospace then
    require('carvit.history').add_message(message)
    text = vim.fn.strcharpart(text, 0, vim.v.echospace)
    while text ~= '' and vim.fn.strdisplaywidth(text .. MORE) > vim.v.echospace do
      text = vim.fn.slice(text, 0, -1)
    end
    text = text .. MORE
  end
  vim.notify(text, is_warning and vim.log.levels.WARN or vim.log.levels.INFO)
end

return M
