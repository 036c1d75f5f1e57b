-- Slurm's burst buffer hooks. The operator does the work; each hook waits for its step.
-- job_process, pools and paths run inside slurmctld, under its locks, and so make no call.
local here = debug.getinfo(1, "S").source:match("^@(.*)/")
local dw = assert(loadfile(here .. "/dw.lua"))(here)
local records = assert(loadfile(here .. "/dw-records.lua"))(here, dw)

local BASE_STATES, ENDINGS = 256, { [0] = "Requeued", [3] = "Succeeded" }
-- The states in which a teardown is a hurry only because slurmctld has forgotten that the job was launched.
local UNHURRIED = { COMPLETED = "Succeeded", PENDING = "Requeued", REQUEUED = "Requeued", CONFIGURING = "Requeued" }
for state in ("FAILED TIMEOUT OUT_OF_MEMORY NODE_FAIL"):gmatch("%S+") do
    UNHURRIED[state] = "Failed"
end
local FORGOTTEN = "slurmctld restarted as the job was launched"

-- Slurm names a script for each task of an array, but does not always make it. The array's own is always there.
local function directives_in(script, info)
    local array = info.array_job_id
    if array ~= 0 then
        script = script:gsub("hash%.%d/job%.%d+/script$", ("hash.%d/job.%d/script"):format(array % 10, array))
    end
    return table.concat(dw.directives(dw.read(script)), "\n")
end

-- Beside the script, in the job's own directory of the saved state, which Slurm removes with the job.
local function variables_of(script)
    return script .. ".dw"
end

-- One task of an array has the id of the whole, and must not stand for it.
local function address_of(id, info)
    return info.array_job_id ~= 0 and ("%d_%d"):format(info.array_job_id, info.array_task_id) or id
end

-- Slurm puts the words of a hook that has failed in the job's SystemComment.
local function outcome(done, words)
    return done and slurm.SUCCESS or slurm.ERROR, words
end

-- What every step is told of its job. Any step before the run may have to make the job's Workflow.
local function facts_of(id, script, info)
    local lines, is_task = directives_in(script, info), info.array_job_id ~= 0
    return {
        job = id,
        uid = ("%d"):format(info.user_id),
        gid = ("%d"):format(info.group_id),
        lines = lines,
        nodes = info.nodes,
        attempt = ("%d.%d"):format(info.submit_time, info.restart_cnt),
        submitted = (info.burst_buffer or ""):match("submitted=(%d+)") or ("%d"):format(info.submit_time),
        array = is_task and ("%d"):format(info.array_job_id) or nil,
        task = is_task and ("%d"):format(info.array_task_id) or nil,
        user = (info.burst_buffer or ""):match("user=(%S+)") or info.user_name,
        name = lines:find("%%%d*x") and info.name or nil, -- it may hold any bytes, so only if it is needed
    }
end

-- Slurm would hold or requeue a job whose hook fails. These failures are final, so the job is ended.
local function before_run(step, id, script, info)
    local fields = facts_of(id, script, info)
    fields.variables = step ~= "setup" and dw.read(variables_of(script)) or nil
    local done, words = dw.complete(step, fields)
    if not done then
        dw.run("dw-cancel.sh", 60, address_of(id, info) .. "\n" .. words:sub(1, 800) .. "\n")
    end
    return outcome(done, words)
end

-- Slurm has reported the job's end to its database by now, and would not add a failure to that.
local function after_end(step, fields)
    local done, words = dw.complete(step, fields)
    if fields.ending == "Requeued" then -- Slurm would hold its next run. The results are kept all the same.
        return outcome(true, "")
    elseif not done then
        dw.run("dw-account.sh", 30, fields.job .. "\n" .. words:sub(1, 2000) .. "\n")
    end
    return outcome(done, words)
end

-- Slurm forgets a job whose hooks have all timed out. This file stays behind then, for dw-gates.sh.
local function unanswered(id)
    return "/run/slurmctld/unanswered." .. id
end

local function after_run(step, id, script, info)
    local code, words = outcome(true, "")
    if not records.is_staged_out(script) then
        local fields = facts_of(id, script, info)
        fields.ending = ENDINGS[info.job_state % BASE_STATES] or "Failed"
        pcall(dw.write, unanswered(id), "")
        code, words = after_end(step, fields)
    end
    if code == slurm.SUCCESS then
        os.remove(unanswered(id))
    end
    return code, words
end

-- Takes a run that slurmctld has forgotten through the steps that it will not ask for.
local function finish(run, script, ending)
    local code, words = slurm.SUCCESS, ""
    run.ending, run.forgotten = ending, nil
    if not records.is_staged_out(script) then
        code, words = after_end("post-run", run)
        if code == slurm.SUCCESS then
            code, words = after_end("data-out", run)
        end
    end
    if code == slurm.SUCCESS then
        records.note_staged_out(script, true)
        code, words = after_end("teardown", { job = run.job, uid = run.uid, gid = run.gid, ending = ending })
    end
    records.note_launch(script, nil)
    return code, words
end

-- A second launch would find the first one's processes, or its storage unmounted. When pre_run fails, Slurm ends those
-- processes and requeues the job. For `scontrol requeue` or `scancel` it would tell no worker, since nothing seems to run.
local function refuse_launch(run, script, info)
    run.forgotten = info.requeue == 0 and "cancel" or "requeue"
    records.note_launch(script, run)
    records.note_restart(script)
    return outcome(false, FORGOTTEN)
end

-- Slurm has requeued such a job whether it may or not. Returns how its forgotten run has ended.
local function requeue_or_cancel(run, address)
    if run.forgotten == "requeue" then
        dw.run("dw-requeue.sh", 60, address .. "\n")
        return "Requeued"
    end
    dw.run("dw-cancel.sh", 60, ("%s\n%s, and the job may not be requeued\n"):format(address, FORGOTTEN))
    return "Failed"
end

-- Returns the job's state once its processes have gone, or nothing if they outlast Slurm's SIGKILL by `seconds`.
local function await_stop(address, seconds)
    local kill_wait = dw.read(here .. "/slurm.conf"):lower():match(".*\n%s*killwait%s*=%s*(%d+)") or 30
    return dw.run("dw-state.sh", kill_wait + seconds, address .. "\n"):match(".+")
end

local function nothing_to_do()
    return slurm.SUCCESS
end

slurm_bb_job_process = nothing_to_do -- dw-submit.lua has checked the lines
slurm_bb_pools = records.restore -- it offers none: pools belong to nodes, which Slurm's do not
slurm_bb_real_size = nothing_to_do
slurm_bb_test_data_in = nothing_to_do -- data_in and data_out return when they have finished
slurm_bb_test_data_out = nothing_to_do

function slurm_bb_setup(id, uid, gid, _, _, script, info)
    records.note(id, uid, gid, script)
    local run = records.launch_of(script)
    if run and run.attempt == facts_of(id, script, info).attempt then
        finish(run, script, "Requeued")
    end
    records.note_unlaunched(script)
    local code, words = before_run("setup", id, script, info)
    if code == slurm.SUCCESS then
        dw.write(variables_of(script), words)
    end
    return code, words
end

function slurm_bb_data_in(id, script, _, _, info)
    return before_run("data-in", id, script, info)
end

-- Slurm does not count a run that it has forgotten. Where it has a count of its own, that replaces this one.
function slurm_bb_paths(_, script, path_file)
    local count = records.is_restarted(script) and "SLURM_RESTART_COUNT=1\n" or ""
    dw.write(path_file, count .. dw.read(variables_of(script)))
    return slurm.SUCCESS
end

function slurm_bb_pre_run(id, script, _, _, info)
    local facts, run = facts_of(id, script, info), records.launch_of(script)
    if run and run.attempt == facts.attempt then
        return refuse_launch(run, script, info)
    elseif run then -- its teardown is still at work
        finish(run, script, "Requeued")
    end
    records.note_staged_out(script, false)
    local code, words = before_run("pre-run", id, script, info)
    records.await_launch()
    records.note_launch(script, code == slurm.SUCCESS and facts or nil)
    return code, words
end

-- Slurm calls this as it sends SIGTERM, and a job may yet write its last checkpoint.
function slurm_bb_post_run(id, script, _, _, info)
    if ENDINGS[info.job_state % BASE_STATES] ~= "Succeeded" then
        await_stop(address_of(id, info), 10)
    end
    return after_run("post-run", id, script, info)
end

function slurm_bb_data_out(id, script, _, _, info)
    local code, words = after_run("data-out", id, script, info)
    records.note_staged_out(script, code == slurm.SUCCESS)
    -- After a long stage-out, Slurm may forget the job before anyone else has seen how it ended.
    local ending = ENDINGS[info.job_state % BASE_STATES]
    if not ending or (ending == "Succeeded" and code == slurm.SUCCESS and info.array_job_id ~= 0) then
        dw.run("dw-gates.sh", 60, ("%s %s\n"):format(id, ending and "COMPLETED" or "FAILED"))
    end
    return code, words
end

-- A teardown that slurmctld resumes after a start is never a hurry. Yet a job that has not run must copy out nothing,
-- and destroy nothing.
local function tear_down(id, hurry, uid, gid)
    local script = records.script_of(id)
    local run = records.launch_of(script)
    hurry = records.is_unlaunched(script) and "true" or hurry
    if run and (hurry == "true" or run.forgotten) then
        local address = run.array and run.array .. "_" .. run.task or id
        local state = await_stop(address, 30)
        local ending = UNHURRIED[state]
        if run.forgotten and (not state or ending == "Requeued") then
            ending = requeue_or_cancel(run, address)
        elseif run.forgotten then
            ending = ending or "Failed"
        end
        if ending then
            os.remove(unanswered(id))
            return finish(run, script, ending)
        end
    end
    local code, words = after_end("teardown", { job = id, hurry = hurry, uid = uid, gid = gid })
    os.remove(unanswered(id))
    return code, words
end

function slurm_bb_job_teardown(id, _, hurry, uid, gid)
    return records.with_teardown_lock(id, function()
        return tear_down(id, hurry, uid, gid)
    end)
end

function slurm_bb_get_status(uid, _, subject, ...)
    local id = ...
    local verdict, words
    if subject == "scratch" then
        verdict, words = dw.ask("scratch", { uid = uid, words = table.concat({ ... }, "\n") }, 8)
    elseif subject == "workflow" and (id or ""):find("^%d+$") then
        verdict, words = dw.ask("status", { job = id, uid = uid }, 5)
    else
        return slurm.SUCCESS, "usage: scontrol show bbstat workflow JOBID | scratch list | scratch retry JOB [DIRECTORY]"
            .. " | scratch discard JOB\n"
    end
    return slurm.SUCCESS, (verdict and words or "Moorage's operator does not answer") .. "\n"
end

return slurm.SUCCESS
