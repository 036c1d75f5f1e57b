-- What dw-submit.lua and burst_buffer.lua share: finding a script's #DW lines, and calling the operator.
-- Users' text travels in files and arguments of functions. It never becomes part of a command.
local here = ...
local dw = {}

local function is_directive(line)
    return line == "#DW" or line:find("^#DW%s") ~= nil
end

-- Returns the lines that count, which are where #SBATCH lines do, and the number of the first that is out of place.
function dw.directives(script)
    local lines, number, in_head, document_end = {}, 0, true, nil
    if not script:find("#DW", 1, true) then
        return lines
    end
    for line in (script .. "\n"):gmatch("([^\n]*)\n") do
        number = number + 1
        local text = line:match("^%s*(.*)")
        if document_end then
            document_end = text ~= document_end and document_end or nil
        elseif in_head and is_directive(line) then
            lines[#lines + 1] = line
        elseif is_directive(text) then
            return lines, number
        elseif text:find("^[^#]") then
            in_head = false
            document_end = text:gsub("<<<", ""):match("<<%-?%s*[\\'\"]?([%a_][%w_.-]*)")
        end
    end
    return lines
end

function dw.read(path)
    local file = assert(io.open(path, "rb"))
    local text = file:read("*a")
    file:close()
    return text
end

function dw.write(path, text)
    local file = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:close())
end

-- Runs one of our scripts for so many seconds at most, with `input` in the file that it is given. Returns its output.
function dw.run(script, seconds, input)
    local path = os.tmpname()
    dw.write(path, input)
    -- In the foreground, it stays in the process group that Slurm kills when the job is cancelled.
    local command = "exec timeout --foreground --signal=KILL %d bash '%s/%s' '%s' 2>/dev/null"
    local pipe = assert(io.popen(command:format(seconds, here, script, path)))
    local output = pipe:read("*a")
    pipe:close()
    os.remove(path)
    return output
end

function dw.form(fields)
    local words = {}
    for key, value in pairs(fields) do
        words[#words + 1] = key .. "=" .. tostring(value):gsub("%W", function(character)
            return ("%%%02X"):format(character:byte())
        end)
    end
    return table.concat(words, "&")
end

function dw.fields(form)
    local fields = {}
    for key, value in form:gmatch("(%w+)=([^&]*)") do
        fields[key] = value:gsub("%%(%x%x)", function(code)
            return string.char(tonumber(code, 16))
        end)
    end
    return fields
end

local VERDICTS = { ["200"] = "done", ["202"] = "not yet", ["413"] = "failed", ["422"] = "failed" }

-- One call. Returns "done", "not yet" or "failed" with the operator's words, or nil if no whole answer came in time.
function dw.ask(step, fields, seconds)
    local reply = dw.run("dw-call.sh", seconds, step .. "\n" .. dw.form(fields) .. "\n")
    local status, headers, body = reply:match("^HTTP/%S+ (%d+)(.-)\r\n\r\n(.*)")
    if status and #body == tonumber(headers:lower():match("\ncontent%-length: (%d+)")) then
        return VERDICTS[status], body
    end
end

-- Calls until the step is done or has failed, however long the operator is away. Slurm's time-out is the limit.
-- The pauses grow, or the hooks of many jobs would take the processor from an operator that is starting.
function dw.complete(step, fields)
    local pause = 0
    while true do
        local verdict, words = dw.ask(step, fields, 40)
        if verdict == "done" or verdict == "failed" then
            return verdict == "done", words
        end
        pause = verdict and 0 or math.min(pause + 1, 8)
        if pause > 0 then
            os.execute("sleep " .. pause)
        end
    end
end

return dw
