-- From the protocol's values to a panel's lines. Nothing here is read as markup, so foreign text stays text.

local attachments = require("sidecar.attachments")
local claims = require("sidecar.claims")
local code = require("sidecar.code")
local notify = require("sidecar.notify")

local M = {}

---@class sidecar.Span
---@field from integer The first byte, from 1.
---@field to integer The last byte.
---@field group? string
---@field link? sidecar.Link
---@field claim? table
---@field sign? [string, string] Virtual text that follows it, and that text's group.

---@class sidecar.Line
---@field text string
---@field spans sidecar.Span[]
---@field link? sidecar.Link
---@field starts_turn? boolean
---@field block? sidecar.Block The code block that it is part of.

local STATUS_WORDS = { ok = "answered", empty = "found nothing", cancelled = "was not waited for" }

---Adds text, which may have several lines.
local function add(lines, text, group, link)
  for piece in vim.gsplit(text, "\n", { plain = true }) do
    local spans = group and { { from = 1, to = #piece, group = group } } or {}
    table.insert(lines, { text = piece, spans = spans, link = link })
  end
  return lines
end

local function end_paragraph(lines)
  if lines[#lines].text ~= "" then
    add(lines, "")
  end
end

local function add_problem(lines, problem, group)
  add(lines, problem.message, group)
  local fix = notify.fix_of(problem)
  return fix and add(lines, "Fix: " .. fix) or lines
end

---@param place { url: string, text?: string } A quote, or anything else with an address.
---@param asked? table The user's message, whose attachments are the answer's first sources.
---@return sidecar.Link
local function link_to(place, asked)
  local number = tonumber(place.url:match("^attachment:(%d+)"))
  return { url = place.url, quote = place.text, attachment = number and (asked.attachments or {})[number] }
end

---A source leads to `quote`, or to the first that the answer has of it, or else to what the model was given.
local function link_to_source(source, receipt, asked, quote)
  for _, claim in ipairs(receipt.claims or {}) do
    for _, each in ipairs(claim.quotes) do
      quote = quote or each.n == source.n and each
    end
  end
  local place = quote or (source.passages or {})[1] or { url = source.url, text = source.snippet }
  if source.attachedTo then -- An earlier message's, of which the receipt has what the model was given.
    local texts = vim.tbl_map(function(passage)
      return passage.text
    end, source.passages or {})
    return { url = "attachment:", quote = place.text, attachment = { text = table.concat(texts, "\n") } }
  end
  return link_to(place, asked)
end

local function add_source(lines, number, source, link, with_snippet)
  add(lines, ("[%d] %s"):format(number, source.title), "SidecarTitle", link)
  if vim.startswith(source.url, "attachment:") then
    return
  end
  add(lines, "    " .. source.url, nil, link)
  lines[#lines].spans = { { from = 5, to = 4 + #source.url, group = "SidecarUrl" } }
  if with_snippet then
    local date = source.published and source.published:sub(1, 10) .. " · " or ""
    if date .. source.snippet ~= "" then
      add(lines, "    " .. date .. source.snippet:gsub("%s+", " "), nil, link)
    end
    add(lines, "")
  end
end

local function add_outcomes(lines, outcomes)
  for _, outcome in ipairs(outcomes or {}) do
    local status = outcome.indexing and "searched a part" or STATUS_WORDS[outcome.status] or outcome.status
    local time = outcome.cached and " (cached)" or outcome.ms and (" in %d ms"):format(outcome.ms) or ""
    local why = outcome.message and ": " .. outcome.message or ""
    local group = outcome.reason and "SidecarWarning" or "SidecarNote"
    add(lines, ("  %s %s%s%s"):format(outcome.provider, status, time, why), group)
    if outcome.ignoredFilters then
      add(lines, "    It has no filter for " .. table.concat(outcome.ignoredFilters, ", "), "SidecarWarning")
    end
  end
  return lines
end

local function add_answer(lines, text)
  local pieces = vim.split(text, "\n", { plain = true })
  local blocks = code.blocks_by_row(pieces)
  for row, piece in ipairs(pieces) do
    local block = blocks[row]
    local is_fence = block and (row == block.first or row == block.last)
    add(lines, piece, is_fence and "SidecarNote" or block and "SidecarCode")
    lines[#lines].block = block
  end
  return lines
end

local function add_checked_answer(lines, message, asked)
  local receipt = message.receipt
  local found = receipt and claims.of(message.text, receipt) or {}
  local function link_to_number(n, quote)
    local source = vim.iter(receipt.sources):find(function(source)
      return source.n == n
    end)
    return quote and link_to_source(source, receipt, asked, quote) or link_to_source(source, {}, asked)
  end
  local answer = add_answer({}, message.text)
  claims.mark(answer, found, link_to_number)
  add(vim.list_extend(lines, answer), "")
  for _, claim in ipairs(vim.tbl_filter(claims.flag, found)) do
    local is_contradicted, quote = claim.verdict == "contradicted", claim.quotes[1]
    add(lines, claims.flag(claim), is_contradicted and "SidecarError" or "SidecarWarning")
    lines[#lines].spans[1].claim = claim
    if is_contradicted and quote then
      local words = claims.words_of(quote):gsub("%s+", " ")
      add(lines, ("    [%d] “%s”"):format(quote.n, words), nil, link_to_number(quote.n, quote))
    end
  end
end

---The numbers of the sources that were cited or quoted, as a set.
local function used_sources(receipt)
  local used = {}
  for _, n in ipairs(receipt.cited) do
    used[n] = true
  end
  for _, claim in ipairs(receipt.claims or {}) do
    for _, citation in ipairs(claims.citations(claim)) do
      used[citation.n] = true
    end
  end
  return used
end

---Pages that failed for one cause are told together.
local function add_pages(lines, pages)
  local causes, urls = {}, {}
  for _, page in ipairs(pages) do
    local cause = page.message or page.reason
    if page.status == "read" then
      add(lines, "read: " .. page.url, "SidecarNote", link_to(page))
    elseif urls[cause] then
      table.insert(urls[cause], page.url)
    else
      urls[cause] = { page.url }
      table.insert(causes, { why = cause, fix = notify.fix_of(page) })
    end
  end
  for _, cause in ipairs(causes) do
    local message = ("not read: %s (%s)"):format(table.concat(urls[cause.why], ", "), cause.why)
    add_problem(lines, { message = message, fix = cause.fix }, "SidecarWarning")
  end
end

local function add_receipt(lines, receipt, asked, is_answered)
  for _, warning in ipairs(receipt.warnings) do
    add_problem(lines, warning, "SidecarWarning")
  end
  end_paragraph(lines)
  local used = used_sources(receipt)
  for _, source in ipairs(receipt.sources) do
    local link = link_to_source(source, receipt, asked)
    if not next(used) or used[source.n] then
      add_source(lines, source.n, source, link, not is_answered)
    else
      add(lines, ("[%d] %s (not cited)"):format(source.n, source.title), "SidecarNote", link)
    end
  end
  end_paragraph(lines)
  for _, call in ipairs(receipt.calls) do
    -- A turn that ended with no answer has given the message already.
    local why = is_answered and not call.outcomes and call.message
      or call.reason and call.reason:gsub("_", " ")
    local failure = why and (" (%s)"):format(why) or ""
    local tool = call.earlier and call.tool .. ", in another attempt" or call.tool
    add(lines, ("%s: %s%s"):format(tool, call.query or call.url or "", failure), "SidecarNote")
    add_outcomes(lines, call.outcomes)
    add_pages(lines, call.pages or {})
  end
  if receipt.model and receipt.model.id ~= "default" then
    add(lines, "model: " .. receipt.model.id, "SidecarNote")
  end
  end_paragraph(lines)
end

local function heading(name, note)
  local line = { text = note and name .. "  " .. note or name }
  line.spans = {
    { from = 1, to = #name, group = "SidecarHeading" },
    { from = #name + 1, to = #line.text, group = "SidecarNote" },
  }
  return { line }
end

---@return sidecar.Line[]
function M.question(message)
  local lines = add(heading("You"), message.text)
  lines[1].starts_turn = true
  for _, attachment in ipairs(message.attachments or {}) do
    local link = { url = "attachment:", attachment = attachment }
    add(lines, "Attached: " .. attachments.describe(attachment), "SidecarNote", link)
  end
  return add(lines, "")
end

---All of what is about to be sent.
function M.preview(attached)
  local lines = add({}, "To be sent to the model", "SidecarHeading")
  for _, attachment in ipairs(attached) do
    add(add(lines, ""), attachments.describe(attachment), "SidecarTitle")
    add(lines, attachment.text, "SidecarCode")
  end
  return lines
end

---@param asked table The user's message that it answers.
---@return sidecar.Line[]
function M.answer(message, asked)
  local receipt = message.receipt
  local via = receipt and receipt.searched and ("via Search (%s)"):format(table.concat(receipt.via, ", "))
  local lines = heading("Sidecar", via or nil)
  if message.status == "interrupted" then
    lines = M.unfinished(message.text, { reason = "cancelled", message = "Stopped." })
  elseif message.reason then
    if message.partial then
      add_answer(lines, message.partial)
    end
    local cause = vim.trim(message.text:sub(#(message.partial or "") + 1))
    add(add_problem(lines, { message = cause, fix = notify.fix_of(message) }, "SidecarError"), "")
  else
    add_checked_answer(lines, message, asked)
  end
  if receipt then
    add_receipt(lines, receipt, asked, message.status == "answered")
  end
  return lines
end

---@param messages table[] Oldest first.
function M.messages(messages)
  local lines = {}
  for index, message in ipairs(messages) do
    local asked = messages[index - 1] or {}
    vim.list_extend(lines, message.role == "user" and M.question(message) or M.answer(message, asked))
  end
  return lines
end

---@param question? string A permission question, in full, since a picker may cut its prompt short.
function M.draft(text, activity, question)
  local lines = heading("Sidecar")
  if text ~= "" then
    add_answer(lines, text)
  end
  if question then
    add(add(lines, "Waiting for your permission.", "SidecarNote"), question, "SidecarWarning")
  elseif activity then
    add(lines, activity, "SidecarNote")
  end
  return lines
end

local function group_of(problem)
  return problem.reason == "cancelled" and "SidecarNote" or "SidecarError"
end

---A turn that ended with no message, and what had been written by then.
function M.unfinished(text, problem, had_sources)
  local lines = add_problem(M.draft(text), problem, group_of(problem))
  if had_sources and text ~= "" then
    add(lines, "The answer was not finished, so its citations are unchecked.", "SidecarWarning")
  end
  return add(lines, "")
end

local function search_heading(query)
  return add(add({}, "Search: " .. query, "SidecarHeading"), "")
end

function M.searching(query)
  return add(search_heading(query), "Searching…", "SidecarNote")
end

function M.results(query, found)
  local lines = search_heading(query)
  for number, result in ipairs(found.results) do
    add_source(lines, number, result, { url = result.url, quote = result.snippet }, true)
  end
  if #found.results == 0 then
    local is_indexing = vim.iter(found.outcomes):any(function(outcome)
      return outcome.indexing ~= nil
    end)
    add(add(lines, is_indexing and "No match so far." or "The search ran and found nothing."), "")
  end
  return add_outcomes(lines, found.outcomes)
end

---What installed packages say. Each entry leads to its line in the package.
function M.entries(query, found)
  local lines = search_heading(query)
  for _, warning in ipairs(found.warnings) do
    add(add_problem(lines, warning, "SidecarWarning"), "")
  end
  for number, result in ipairs(found.results) do
    local link = { url = result.url }
    add_source(lines, number, result, link, false)
    for _, passage in ipairs(result.passages or {}) do
      for _, line in ipairs(add_answer({}, "\n" .. passage.text)) do
        line.link = link
        table.insert(lines, line)
      end
    end
    add(lines, "")
  end
  if #found.results == 0 then
    add(add(lines, "Nothing was found."), "")
  end
  for _, outcome in ipairs(found.outcomes) do
    local searched = ("Searched the %s in %s. "):format(outcome.provider, outcome.environment)
    add(lines, vim.trim(searched .. (outcome.message or "")), "SidecarNote")
  end
  return lines
end

function M.failed_search(query, problem)
  local lines, outcomes = search_heading(query), problem.outcomes or {}
  local broke = vim.iter(outcomes):any(function(outcome)
    return outcome.status == "failed"
  end)
  if broke or problem.reason and problem.reason ~= "cancelled" then
    add(lines, broke and "The search failed." or "Nothing was searched.", "SidecarError")
  end
  add(add_problem(lines, problem, group_of(problem)), "")
  return #outcomes > 1 and add_outcomes(lines, outcomes) or lines
end

function M.welcome()
  local keys = "a      ask\ns      search\nr      retry\n<CR>   open a source\nK      show a quote\n"
    .. "i      insert a code block\n<C-c>  stop\nq      close\ng?     help"
  return add(add(heading("A new chat"), ""), keys, "SidecarNote")
end

return M
