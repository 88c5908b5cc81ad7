// Draws a ground or a set of instances. `mod.rs` defines the variant's names ahead of this.
shader_type spatial;
render_mode skip_vertex_transform;
#if defined(GRASS) || defined(MODELS) || defined(DUST)
render_mode cull_disabled;
#endif
#ifdef DEBUG_VIEW
render_mode unshaded, fog_disabled;
#endif

uniform mat4 world_from_ground;
// The direction to it, and from 0 under cloud to 1. All 0 if there is none.
uniform vec4 sun;

// What `bindings.wgsl` and `track_buffer.wgsl` bind.
uniform uvec4 settings[SETTINGS_LENGTH];
uniform sampler2DArray color_maps : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray normal_maps : filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray model_texture : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray paint_maps : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray slope_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray height_map : filter_nearest, repeat_disable;
uniform usampler2D track_buffer : filter_nearest;
uniform usampler2D patch_buffer : filter_nearest;
uniform usampler2D mesh_buffer : filter_nearest;

// `draw/buffers.rs` has the layout.
uint word_in(usampler2D words, uint index) {
	uvec4 halves = texelFetch(words, ivec2(uvec2(index % ROW_WORDS, index / ROW_WORDS)), 0);
	return halves.x | (halves.y << 16u);
}

uint track_buffer_word(uint index) {
	return word_in(track_buffer, index);
}

uint patch_buffer_word(uint index) {
	return word_in(patch_buffer, index);
}

uint mesh_buffer_word(uint index) {
	return word_in(mesh_buffer, index);
}

TRANSLATED

// For `light()`, over the albedo: the colour that lights see, and the share of the sun's to add.
varying vec3 direct_color;
varying vec3 added_light;
varying float reflectance;

void vertex() {
	// `draw/patches.rs` moves each patch along the ground's x by its slot.
	vec3 right = MODEL_MATRIX[0].xyz;
	uint slot = uint(dot(MODEL_MATRIX[3].xyz - world_from_ground[3].xyz, right) / dot(right, right) + 0.5);
	bool is_sun_shadow = IN_SHADOW_PASS && PROJECTION_MATRIX[3][3] == 1.0;
	float shadow_texel = is_sun_shadow ? 2.0 / abs(PROJECTION_MATRIX[0][0] * VIEWPORT_SIZE.x) : 0.0;
#ifdef INSTANCES
	Corner corner = Corner(VERTEX, NORMAL, UV, CUSTOM0.rgb, uint(CUSTOM0.a));
#else
	Corner corner = Corner(VERTEX, vec3(0.0), vec2(0.0), vec3(0.0), 0u);
#endif
	Placed placed = place(slot, corner, shadow_texel);
	VERTEX = (VIEW_MATRIX * (world_from_ground * vec4(placed.position_, 1.0))).xyz + vec3(placed.spread_, 0.0);
	SEND_Varyings(placed.varyings_)
}

void fragment() {
	Surroundings around = Surroundings(MODEL_NORMAL_MATRIX, normalize(mat3(INV_VIEW_MATRIX) * VIEW), sun.xyz, sun.w);
	Pixel pixel = pixel_at(RECEIVED_Varyings, FRONT_FACING, around);
	PbrInputs pbr = pixel.pbr_;
	// Godot's own occlusion has no colour, and cannot brighten.
	ALBEDO = max(pbr.color_ * pbr.diffuse_occlusion_, 0.00001);
	direct_color = pbr.color_ / ALBEDO;
	added_light = pixel.added_ / ALBEDO;
	// What is mirrored goes with the square of this.
	SPECULAR = pbr.reflectance_ * sqrt(clamp(pbr.specular_occlusion_, 0.0, 1.0));
	reflectance = pbr.reflectance_;
	ROUGHNESS = pbr.roughness_;
	NORMAL = normalize(mat3(VIEW_MATRIX) * pixel.normal_);
	LIGHT_VERTEX = VERTEX + mat3(VIEW_MATRIX) * pbr.shift_;
#ifdef DUST
	ALPHA = pixel.alpha_;
#elif defined(MODELS) || (defined(HOLES) && defined(GROUND))
	if (pixel.alpha_ < 0.5) {
		discard;
	}
#endif
}

// A material that adds light loses Godot's own model, so here it is again: Burley's diffuse, and GGX.
void light() {
	vec3 halfway = normalize(VIEW + LIGHT);
	float facing = clamp(dot(NORMAL, LIGHT), 0.0, 1.0);
	float seen = clamp(dot(NORMAL, VIEW), 0.0001, 1.0);
	float aligned = clamp(dot(NORMAL, halfway), 0.0, 1.0);
	float spread = clamp(dot(LIGHT, halfway), 0.0, 1.0);
	vec3 grazing = pow(1.000001 - vec3(facing, seen, spread), vec3(5.0));
	float alpha = max(ROUGHNESS * ROUGHNESS, 0.008);
	vec3 arriving = LIGHT_COLOR * ATTENUATION;

	vec2 edges = 1.0 + (2.0 * alpha * spread * spread - 0.5) * grazing.xy;
	DIFFUSE_LIGHT += arriving * direct_color * (edges.x * edges.y * facing / PI);
	if (LIGHT_IS_DIRECTIONAL && dot(mat3(INV_VIEW_MATRIX) * LIGHT, sun.xyz) > 0.99) {
		DIFFUSE_LIGHT += arriving * added_light;
	}

	float lobe = alpha / (1.0 - aligned * aligned * (1.0 - alpha * alpha));
	float visible = 0.5 / mix(2.0 * facing * seen, facing + seen, alpha);
	float head_on = 0.16 * reflectance * reflectance;
	float fresnel = mix(head_on, min(50.0 * head_on, 1.0), grazing.z);
	SPECULAR_LIGHT += arriving * (SPECULAR_AMOUNT * lobe * lobe / PI * visible * fresnel * facing);
}
