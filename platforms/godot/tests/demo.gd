extends "suite.gd"
## Plays the demo with its keys, and looks at it. The pictures go to $TRODDEN_PICTURE_FOLDER.

## Metres of depth that the debug view of tracks shows as full red.
const FULL_RED := 0.25


func test_the_walker_leaves_prints_that_are_drawn_and_lit() -> void:
	# A software rasteriser takes seconds over a frame.
	root.disable_3d = true
	root.msaa_3d = Viewport.MSAA_DISABLED
	change_scene_to_file("res://main.tscn")
	await scene_changed
	var ground: TroddenGround = current_scene.get_node("Ground")
	var player: Node3D = current_scene.get_node("Player")
	var camera: Camera3D = player.get_node("Camera")
	await _hold(KEY_B, 1)
	await _hold(KEY_UP, 200)
	expect(player.position.z < -3, "it has walked")
	var lit := await _picture(ground, "demo")
	ground.debug_view = "Tracks"
	var tracks := await _picture(ground, "tracks")

	# The ground that pixels show behind the walker, by queries.
	var prints: Array[float] = []
	var snow: Array[float] = []
	var error := 0.0
	var size := Vector2(lit.get_size())
	for y in range(int(0.7 * size.y), int(size.y), 2):
		for x in range(int(0.2 * size.x), int(0.6 * size.x), 2):
			var pixel := Vector2(x, y) + Vector2(0.5, 0.5)
			var hit := ground.raycast(camera.global_position, camera.project_position(pixel, 9))
			if hit.offset < -0.04 and hit.maker == 1:
				prints.append(lit.get_pixel(x, y).get_luminance())
				error += absf(tracks.get_pixel(x, y).r * FULL_RED + hit.offset)
			elif hit.offset == 0:
				snow.append(lit.get_pixel(x, y).get_luminance())
	expect(prints.size() > 40 and snow.size() > 400, "%d pixels show prints" % prints.size())
	expect_near(error / prints.size(), 0, 0.015)
	expect_near(_median(snow), 0.78, 0.08)
	expect(_median(prints) < 0.8 * _median(snow), "prints lie in their own shadow")


func _hold(key: Key, steps: int) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = is_pressed
		Input.parse_input_event(event)
		await physics_steps(steps if is_pressed else 1)


func _picture(ground: TroddenGround, title: String) -> Image:
	await physics_steps(5)
	expect(ground.is_drawn(), "all tracks are drawn")
	root.disable_3d = false
	await RenderingServer.frame_post_draw
	root.disable_3d = true
	var picture := root.get_texture().get_image()
	picture.save_png(OS.get_environment("TRODDEN_PICTURE_FOLDER").path_join(title + ".png"))
	return picture


func _median(values: Array[float]) -> float:
	values.sort()
	return values[values.size() >> 1]
