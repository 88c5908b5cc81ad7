extends SceneTree
## Runs each method whose name starts with `test_`. Any error or warning that a test does not expect
## fails it.


class Complaints:
	extends Logger

	var messages: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		messages.append(code + rationale)


var _complaints := Complaints.new()


func _initialize() -> void:
	OS.add_logger(_complaints)
	await process_frame
	var failures := 0
	for method in get_method_list():
		var test: String = method.name
		if test.begins_with("test_"):
			await call(test)
			for child in root.get_children():
				child.free()
			print("%s: %s" % [test, "ok" if _complaints.messages.is_empty() else "FAILED"])
			failures += _complaints.messages.size()
			_complaints.messages.clear()
	OS.remove_logger(_complaints)
	quit(mini(failures, 1))


func expect(holds: bool, what: String) -> void:
	if not holds:
		push_error("expected that " + what)


func expect_near(found: float, wanted: float, within: float) -> void:
	expect(absf(found - wanted) <= within, "%f is within %f of %f" % [found, within, wanted])


## The last error or warning has these words.
func expect_complaint(words: String) -> void:
	if not _complaints.messages.is_empty() and _complaints.messages[-1].contains(words):
		_complaints.messages.pop_back()
	else:
		push_error("expected a complaint about " + words)


func add_ground(scene: String = "") -> TroddenGround:
	var ground := TroddenGround.new()
	ground.scene = scene
	root.add_child(ground)
	return ground


## Returns the path of a scene with that text.
func write_scene(text: String) -> String:
	var path := "user://test.ground.toml"
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	return path


func physics_steps(count: int) -> void:
	for step in count:
		await physics_frame
