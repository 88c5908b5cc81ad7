extends "suite.gd"
## Godot takes every variant of the shaders, which a test in `src/shaders/mod.rs` has written.


func test_every_variant_is_valid() -> void:
	var folder := OS.get_environment("TRODDEN_SHADER_FOLDER")
	var names := DirAccess.get_files_at(folder)
	expect(names.size() > 30, "the variants have been written")
	for file in names:
		var shader := Shader.new()
		shader.code = FileAccess.get_file_as_string(folder.path_join(file))
		expect(not shader.get_shader_uniform_list().is_empty(), file + " compiles")
