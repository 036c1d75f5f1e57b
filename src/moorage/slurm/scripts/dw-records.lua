-- What the hooks note beside a job's script, for a slurmctld that restarts from a state that is out of date.
--
-- A starting slurmctld resumes the hooks of only those jobs that its file burst_buffer_lua_state lists. It writes that
-- file at other moments than the jobs' own state, so a job can be missing from it, and would then wait for ever.
-- A record too many does no harm. So each job is noted in its own directory, and the missing ones are added at a start.
local here, dw = ...
local records = {}

local NOTE, UNLAUNCHED, LAUNCHED, STAGED_OUT = ".dw-owner", ".dw-unlaunched", ".dw-launched", ".dw-staged-out"
local RESTARTED = ".dw-restarted"
local FLAGS = os.getenv("MOORAGE_FLAGS") or "/run/slurmctld"
local STOPPING = FLAGS .. "/stopping"
-- The fields of a record: a number is a size in bytes. They are the same from Slurm 24.11 to 26.05.
local TEXT = "text"
local FIELDS = { TEXT, 8, 4, TEXT, TEXT, TEXT, TEXT, 4, 4, 8 }
local NAME = 4 -- the field that has the job's id

local function packed(number, size)
    return size == 0 and "" or packed(math.floor(number / 256), size - 1) .. string.char(number % 256)
end

local function number_at(bytes, position)
    local a, b, c, d = bytes:byte(position, position + 3)
    return ((a * 256 + b) * 256 + c) * 256 + d
end

local function record(id, uid, gid)
    local none = packed(0, 4)
    local name = packed(#id + 1, 4) .. id .. "\0"
    local owner = packed(tonumber(uid), 4) .. packed(tonumber(gid), 4)
    return none .. packed(os.time(), 8) .. none .. name .. none:rep(3) .. owner .. packed(0, 8)
end

-- Returns the set of the jobs that are listed. Raises an error for a file of any other layout.
local function listed_in(bytes)
    local jobs, position = {}, 7
    for _ = 1, number_at(bytes, 3) do
        for index, field in ipairs(FIELDS) do
            local size = field == TEXT and 4 + number_at(bytes, position) or field
            if index == NAME then
                jobs[bytes:sub(position + 4, position + size - 2)] = true
            end
            position = position + size
        end
    end
    assert(position == #bytes + 1, "burst_buffer_lua_state has an unknown layout")
    return jobs
end

local function quoted(word)
    return "'" .. word:gsub("'", "'\\''") .. "'"
end

local function output_of(command)
    local pipe = assert(io.popen(command))
    local output = pipe:read("*a")
    pipe:close()
    return output
end

local function exists(path)
    local file = io.open(path)
    return file ~= nil and file:close()
end

local function state_directory()
    local directory
    for key, value in dw.read(here .. "/slurm.conf"):gmatch("%f[^\n%z]%s*(%w+)%s*=%s*\"?([^%s#\"]+)") do
        directory = key:lower() == "statesavelocation" and value or directory
    end
    return directory
end

-- The thread that saves the state runs from the end of the start until the stop.
local function is_starting()
    return output_of("grep -sx sstate /proc/$PPID/task/*/comm") == ""
end

local function add_missing(directory)
    local path = directory .. "/burst_buffer_lua_state"
    local notes = output_of(("cd %s && find . -name '*%s' -exec cat {} +"):format(quoted(directory), NOTE))
    if notes == "" then
        return
    end
    local bytes, missing = dw.read(path), {}
    local listed = listed_in(bytes)
    for id, uid, gid in notes:gmatch("(%d+) (%d+) (%d+)\n") do
        missing[#missing + 1] = not listed[id] and record(id, uid, gid) or nil
    end
    if #missing > 0 then
        local draft = ("%s.%s"):format(path, os.getenv("HOSTNAME") or "draft") -- backups share the directory
        local count = packed(number_at(bytes, 3) + #missing, 4)
        dw.write(draft, bytes:sub(1, 2) .. count .. bytes:sub(7) .. table.concat(missing))
        os.execute("sync " .. quoted(draft))
        assert(os.rename(draft, path))
    end
end

-- For the start of a job's first hook. A task of an array may have no directory yet.
function records.note(id, uid, gid, script)
    os.execute("mkdir -p " .. quoted(script:match("(.*)/")))
    dw.write(script .. NOTE, ("%s %s %s\n"):format(id, uid, gid))
end

-- For slurm_bb_pools, which slurmctld calls just before it reads the file. If that hook failed, no job could start.
function records.restore()
    local done, problem = pcall(function()
        if is_starting() then
            os.remove(STOPPING)
            add_missing(state_directory())
        end
    end)
    if not done then
        slurm.log_error("%s", "jobs with #DW lines may not resume: " .. problem)
    end
    return slurm.SUCCESS
end

-- slurmctld saves its jobs before it stops their hooks, so it may ask again for a stage-out that has finished.
function records.note_staged_out(script, done)
    local file = done and io.open(script .. STAGED_OUT, "w")
    return file and file:close() or os.remove(script .. STAGED_OUT)
end

function records.is_staged_out(script)
    return exists(script .. STAGED_OUT)
end

-- That no launch is noted proves nothing, since an earlier release may have launched the job.
function records.note_unlaunched(script)
    records.note_launch(script, nil)
    dw.write(script .. UNLAUNCHED, "")
end

function records.is_unlaunched(script)
    return exists(script .. UNLAUNCHED)
end

-- slurmctld saves a job's launch only afterwards. So the facts of a run are noted before it, and nil forgets them.
function records.note_launch(script, facts)
    if facts then
        os.remove(script .. UNLAUNCHED)
    end
    local file = facts and io.open(script .. LAUNCHED, "w")
    return file and file:write(dw.form(facts)) and file:close() or os.remove(script .. LAUNCHED)
end

function records.launch_of(script)
    local found, form = pcall(dw.read, script .. LAUNCHED)
    return found and form ~= "" and dw.fields(form) or nil
end

function records.note_restart(script)
    dw.write(script .. RESTARTED, "")
end

function records.is_restarted(script)
    return exists(script .. RESTARTED)
end

-- The teardown of a task is given another path if Slurm has made no script for it.
function records.script_of(id)
    return ("%s/hash.%s/job.%s/script"):format(state_directory(), id:sub(-1), id)
end

-- Holds a lock until `teardown` returns or the hook is killed. See `resume_killed_teardowns` in beside-slurmctld.sh.
function records.with_teardown_lock(id, teardown)
    local path = FLAGS .. "/teardown." .. id
    local holder = assert(io.popen(("exec flock --shared %s cat >/dev/null 2>&1"):format(quoted(path)), "w"))
    local code, words = teardown()
    holder:close()
    os.remove(path)
    return code, words
end

-- For the end of pre_run. A slurmctld that is stopping would save the job as running, and never launch it. So the pod
-- announces a stop, and the hook then waits to be killed. The next slurmctld calls it again.
function records.await_launch()
    for _ = 1, 60 do
        if not exists(STOPPING) then
            return
        end
        os.execute("sleep 1")
    end
end

return records
