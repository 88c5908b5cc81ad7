extends "suite.gd"
## Scenes load, in a project and in an exported pack alike.


func test_the_shared_scene_reaches_its_pinned_hashes() -> void:
	var ground := add_ground("res://check/check.ground.toml")
	ground.step(240)
	var pinned := PackedStringArray()
	for line in FileAccess.get_file_as_string("res://check/hashes.txt").split("\n", false):
		pinned.append(line.get_slice(" ", 0))
	expect(pinned.size() == 2, "there are two pinned hashes")
	expect(ground.get_hashes() == pinned, "%s is %s" % [ground.get_hashes(), pinned])


func test_a_picture_is_read_as_it_is_and_not_as_godot_imports_it() -> void:
	var ground := add_ground("res://meadow.ground.toml")
	var rise := ground.get_height(Vector3(0, 0, -130)) - ground.get_height(Vector3.ZERO)
	expect(rise > 5, "hills rise round the meadow")
